from mellinsym import abc
from mellinsym.errors import *
from mellinsym.laws import *
from mellinsym.laws.families import *
from mellinsym.transforms import *
from mellinsym.functionals import *
