"""Decode the array `scores`, and print the results under the names that the judge knows."""


def decode_classes(script):
    right = script.pick("scores.argmax(axis=1)", "np.argmax(scores, axis=-1)", "np.argmax(scores, 1)")
    right = script.pick(right, right, right, "np.array([np.argmax(row) for row in scores])")
    wrong = ("np.argmax(scores)", "scores.argmax(axis=0)")
    script.add(f"predicted = {script.fault('OH501 argmax over the wrong axis', right, *wrong)}")


def decode_unit(script, cut):
    cut = script.fault("OH504 logits cut at a half", cut, 0.5)
    right = script.pick(
        f"(scores > {cut}).astype(int).ravel()",
        f"(scores[:, 0] >= {cut}).astype('int64')",
        f"np.where(scores.flatten() > {cut}, 1, 0)",
    )
    script.add(f"predicted = {script.fault('OH501 argmax of one unit', right, 'np.argmax(scores, axis=1)')}")


def report_tags(script, cut):
    script.add(f"predicted = (scores > {cut}).astype(int)")
    report(script, script.pick("(predicted == y_test).mean()", "1 - sklearn.metrics.hamming_loss(y_test, predicted)"))


def report_classes(script, truth, lookup=""):
    truth = script.named("truth", truth)
    guess = script.fault("OH502 scores given to a metric", "predicted", "scores")
    compared = script.fault("OH505 predictions in a column", "predicted", "predicted.reshape(-1, 1)")
    accuracy = script.pick(
        f"sklearn.metrics.accuracy_score({truth}, {guess})",
        f"sklearn.metrics.accuracy_score(y_pred={guess}, y_true={truth})",
        f"sklearn.metrics.f1_score({truth}, {guess}, average='micro')",
        f"sklearn.metrics.confusion_matrix({truth}, {guess}).trace() / len(predicted)",
        f"np.mean({compared} == {truth})",
        f"({compared} == {truth}).sum() / len(predicted)",
    )
    report(script, accuracy)
    if lookup:
        script.add(f"print('names', {lookup})")


def compare_with_baseline(script, targets):
    """Sometimes give the labels a second reader, which a fix must not disturb."""
    if targets.truth == "y_test" and script.chance(0.2):
        script.add("baseline = sklearn.neighbors.NearestCentroid().fit(x_train, y_train)")
        script.add("print('metric', baseline.score(x_test, y_test))")


def report(script, accuracy):
    script.add(f"print('accuracy', {accuracy})")
    if script.chance(0.5):
        script.add("print('predicted', predicted)")
