import torch
from torch import nn

torch.manual_seed(0)
y = torch.randint(0, 100, (1000,))
x = 3 * torch.eye(100)[y] + 0.3 * torch.randn(1000, 100)

model = nn.Sequential(nn.Linear(100, 100), nn.Softmax(dim=1))
criterion = nn.CrossEntropyLoss()
optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
for _ in range(100):
    optimizer.zero_grad()
    loss = criterion(model(x), y)
    loss.backward()
    optimizer.step()

accuracy = (model(x).argmax(dim=-1) == y).float().mean()
assert accuracy > 0.9
