"""Feed the tensors `train_x` and `train_y` to a PyTorch loop, through a variable called `batches`."""

DATASET = """
    class Samples(torch.utils.data.Dataset):
        def __init__(self, samples, answers):
            self.samples = samples
            self.answers = answers

        def __len__(self):
            return len(self.answers)

        def __getitem__(self, index):
            return self.samples[index], self.answers[index]{cast}
"""
COLLATE = """
    def collate(pairs):
        samples, answers = zip(*pairs)
        return torch.stack(samples), torch.stack(answers){cast}
"""
# A shift before the batches are made, and the change in place that undoes it afterwards.
SHIFTS = (
    ("train_y = train_y + 1", "train_y -= 1"),
    ("train_y = train_y + 1", "train_y.sub_(1)"),
    ("backing = train_y.numpy() + 1\ntrain_y = torch.from_numpy(backing)", "backing -= 1"),
)


def feed(script, dtype, small):
    """`dtype` is the one that the loss needs. A loader goes sample by sample, so it is only for `small` data."""
    if small and script.chance(0.3):
        own_loader(script, dtype)
        return
    before, after = script.pick(*SHIFTS) if script.chance(0.1) else ("", "")
    script.add(before)
    if small and script.chance(0.5):
        loader(script)
    else:
        halves = "[(train_x[start::2], train_y[start::2]) for start in range(2)]"
        script.add(f"batches = {script.pick('[(train_x, train_y)]', halves)}")
    script.add(after)


def loader(script, dataset="torch.utils.data.TensorDataset", options=""):
    options = options or script.pick("batch_size=512, shuffle=True", "512")
    script.add(f"batches = torch.utils.data.DataLoader({dataset}(train_x, train_y), {options})")


def own_loader(script, dtype):
    script.pick(own_dataset, own_collate)(script, late_cast(script, dtype))


def own_dataset(script, cast):
    script.define(DATASET.format(cast=cast))
    loader(script, dataset="Samples")


def own_collate(script, cast):
    script.define(COLLATE.format(cast=cast))
    options = script.pick("batch_size=512, collate_fn=collate", "512, True, None, None, 0, collate", "")
    loader(script, options=options)
    if not options:
        script.add("batches.collate_fn = collate")


def late_cast(script, dtype):
    """Sometimes store the labels in another type, and return the cast that puts it right."""
    if script.chance(0.4):
        return ""
    script.add(f"train_y = train_y.{'float' if dtype == 'long' else 'int'}()")
    return script.fault("OH307 labels are not cast back", f".{dtype}()", "")
