import torch
from torch import nn

torch.manual_seed(0)
x = torch.randn(300, 2)
y = (x[:, 0] > 0).float()

model = nn.Linear(2, 1)
criterion = nn.BCEWithLogitsLoss()
optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
for _ in range(100):
    optimizer.zero_grad()
    loss = criterion(model(x), y)
    loss.backward()
    optimizer.step()

accuracy = ((model(x).squeeze(1) > 0) == y).float().mean()
assert accuracy > 0.9
