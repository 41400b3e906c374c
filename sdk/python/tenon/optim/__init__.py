"""Optimisers, schedules and checkpoints, with PyTorch's constructors and arithmetic."""

from tenon.optim import lr_scheduler as lr_scheduler
from tenon.optim._checkpoint import load_checkpoint as load_checkpoint
from tenon.optim._checkpoint import save_checkpoint as save_checkpoint
from tenon.optim._optimizers import SGD as SGD
from tenon.optim._optimizers import Adam as Adam
from tenon.optim._optimizers import AdamW as AdamW
from tenon.optim._optimizers import Optimizer as Optimizer
