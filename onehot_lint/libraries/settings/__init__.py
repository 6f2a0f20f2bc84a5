"""The parsers of settings files, apart from `json`."""

from onehot_lint.libraries.folders import Folder, imported

FOLDER = Folder(
    packages=("yaml", "toml", "configparser", "munch", "addict"),
    words={"named in settings": ("getattr(",), "settings": (imported("yaml"), imported("toml"))},
    signs=(("named in settings", "settings", "gradient"),),
)
