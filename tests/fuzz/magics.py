"""Masking a magic, or restoring one that an export made a comment of, moves no character."""

from onehot_lint.source import exports, magics

SEEDS = [
    b"%%time\n%time y = f(x)\n%time for a in b: c\nfiles = !ls \\\n -l\nnp.eye?\npip install keras\n%run ./a.py\n",
    b"# a\n%%capture\n%%writefile -a 'b/c.py'\n(a, b[0]) = %time '''\n%d'''\n",
    b"%time %run -i 'a b.py' c\nrun d\\ e\nget_ipython().run_line_magic('run', 'f.py')\n",
    b"%sql select 1\n%python\n%store -r y\n",
    b"#   jupytext:\n# %% [markdown]\n# a\n# %%\n# %%timeit\n# !ls \\\n# a\nif a:\n    # b = %pwd\n    c\n# +\n# -\n",
    b"# COMMAND ----------\n# MAGIC %md\n# MAGIC a\n# COMMAND ----------\n# MAGIC %python\n# MAGIC a = 1\n",
    b"# Commented out IPython magic to ensure Python compatibility.\n# %%time\n# fit()\nb = 1\n",
]


def read(data):
    text = data.decode(errors="ignore")
    for rewritten in (magics.mask(text), exports.uncommented(text)):
        assert len(rewritten) == len(text)
    magics.holds_python(text)
    magics.is_timed_apart(text)
    magics.runs(text)
