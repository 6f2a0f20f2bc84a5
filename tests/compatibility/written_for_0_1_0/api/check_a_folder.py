from onehot_lint import Options, lint_paths

report = lint_paths(["."], Options(select=["OH1", "OH2"], fail_on="error"))
print(f"{report.checked_calls} of {report.training_calls} training calls fully checked")
if report.failed or report.failures:
    raise SystemExit(1)
