import torch
from torch import nn

torch.manual_seed(0)
y = torch.randint(0, 4, (300,))
x = 3 * torch.eye(4)[y] + 0.3 * torch.randn(300, 4)
target = nn.functional.one_hot(y, num_classes=4)

model = nn.Linear(4, 4)
criterion = nn.CrossEntropyLoss()
optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
for _ in range(100):
    optimizer.zero_grad()
    loss = criterion(model(x), target)
    loss.backward()
    optimizer.step()

accuracy = (model(x).argmax(dim=-1) == y).float().mean()
assert accuracy > 0.9
