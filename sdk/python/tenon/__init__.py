"""Tenon: NumPy's arrays and the array API standard, on backends that are plugins."""

from math import e as e
from math import inf as inf
from math import nan as nan
from math import pi as pi

# The kinds of dtype, for `issubdtype`.
from numpy import complexfloating as complexfloating
from numpy import floating as floating
from numpy import inexact as inexact
from numpy import integer as integer
from numpy import number as number
from numpy import signedinteger as signedinteger
from numpy import unsignedinteger as unsignedinteger

from tenon import _generator as _generator
from tenon import _methods, _native
from tenon import autograd as autograd
from tenon import fft as fft
from tenon import integrations as integrations
from tenon import linalg as linalg
from tenon import mpi as mpi
from tenon import nn as nn
from tenon import optim as optim
from tenon import testing as testing
from tenon._backend import Backend as Backend
from tenon._backend import get_backend as get_backend
from tenon._dlpack import from_dlpack as from_dlpack
from tenon._dtypes import DType as DType
from tenon._dtypes import bfloat16 as bfloat16
from tenon._dtypes import bool_ as bool_
from tenon._dtypes import complex64 as complex64
from tenon._dtypes import complex128 as complex128
from tenon._dtypes import dtype as dtype
from tenon._dtypes import float16 as float16
from tenon._dtypes import float32 as float32
from tenon._dtypes import float64 as float64
from tenon._dtypes import int8 as int8
from tenon._dtypes import int16 as int16
from tenon._dtypes import int32 as int32
from tenon._dtypes import int64 as int64
from tenon._dtypes import uint8 as uint8
from tenon._dtypes import uint16 as uint16
from tenon._dtypes import uint32 as uint32
from tenon._dtypes import uint64 as uint64
from tenon._errors import ConfigError as ConfigError
from tenon._errors import DeviceLostError as DeviceLostError
from tenon._errors import FallbackError as FallbackError
from tenon._errors import FallbackWarning as FallbackWarning
from tenon._errors import GradientError as GradientError
from tenon._errors import PluginError as PluginError
from tenon._files import Archive as Archive
from tenon._files import load as load
from tenon._files import save as save
from tenon._files import savez as savez
from tenon._files import savez_compressed as savez_compressed
from tenon._functions import *  # noqa: F403
from tenon._introspection import can_cast as can_cast
from tenon._introspection import finfo as finfo
from tenon._introspection import iinfo as iinfo
from tenon._introspection import is_array as is_array
from tenon._introspection import iscomplexobj as iscomplexobj
from tenon._introspection import isdtype as isdtype
from tenon._introspection import isrealobj as isrealobj
from tenon._introspection import isscalar as isscalar
from tenon._introspection import issubdtype as issubdtype
from tenon._introspection import ndim as ndim
from tenon._introspection import result_type as result_type
from tenon._introspection import shape as shape
from tenon._introspection import size as size
from tenon._namespace_info import NamespaceInfo as _NamespaceInfo
from tenon._native import Generator as Generator
from tenon._native import Tensor as Tensor
from tenon._numpy import to_np as to_np
from tenon._runtime import config as config
from tenon._runtime import empty_cache as empty_cache
from tenon._runtime import invoke as invoke
from tenon._runtime import plugins as plugins
from tenon._runtime import rescan as rescan
from tenon._runtime import reset_stats as reset_stats
from tenon._runtime import stats as stats
from tenon._runtime import synchronize as synchronize
from tenon._runtime import use as use
from tenon.autograd import enable_grad as enable_grad
from tenon.autograd import is_grad_enabled as is_grad_enabled
from tenon.autograd import no_grad as no_grad

__version__: str = _native.version
__array_api_version__ = _methods.API_VERSIONS[-1]
__array_namespace_info__ = _NamespaceInfo

bool = bool_
half, single, double, csingle, cdouble = float16, float32, float64, complex64, complex128
intc, int_, intp, uint = int32, int64, int64, uint64
ndarray = Tensor
newaxis = None
