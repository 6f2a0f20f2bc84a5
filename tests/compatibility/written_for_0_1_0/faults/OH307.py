import torch
from torch import nn

torch.manual_seed(0)
y = torch.Tensor([0, 1, 2] * 100)
x = torch.stack([y, y**2], dim=1) + 0.1 * torch.randn(300, 2)

model = nn.Linear(2, 3)
criterion = nn.CrossEntropyLoss()
optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
for _ in range(100):
    optimizer.zero_grad()
    loss = criterion(model(x), y)
    loss.backward()
    optimizer.step()

accuracy = (model(x).argmax(dim=-1) == y).float().mean()
assert accuracy > 0.9
