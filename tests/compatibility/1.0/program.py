"""A Python program of version 1.0. Usage: program.py CHECKPOINT OUTPUT, as for program.cpp."""

import sys

import tenon
from tenon import nn, optim

model = nn.Sequential(nn.Linear(3, 2, dtype=tenon.float64))
optimizer = optim.AdamW(model.parameters())
schedule = optim.lr_scheduler.StepLR(optimizer, 1)
data = tenon.rng()
notes = optim.load_checkpoint(sys.argv[1], model, optimizer, schedule, generators={"data": data})

error = model(data.random((4, 3))) - tenon.array([1.0, -1.0])
optimizer.backward_step((error * error).mean())
schedule.step()
model.save(sys.argv[2])
print(notes["epoch"], optimizer.param_groups[0]["lr"])
