import torch
from torch import nn

torch.manual_seed(0)
y = torch.randint(0, 4, (300,))
x = 3 * torch.eye(4)[y] + 0.3 * torch.randn(300, 4)

model = nn.Sequential(nn.Linear(4, 4), nn.LogSoftmax(dim=0))
criterion = nn.NLLLoss()
optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
for _ in range(100):
    optimizer.zero_grad()
    loss = criterion(model(x), y)
    loss.backward()
    optimizer.step()

assert loss < 0.1
