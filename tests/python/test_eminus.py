"""eminus on Tenon, against its published energies and against itself on NumPy."""

import numpy as np
import pytest
from agreement import assert_same
from clients import kernels_run, require

import tenon
from tenon.integrations.eminus import disable, enable, is_enabled

eminus = require("eminus")
xp = require("eminus.backend")

# A GPU backend may lack these, which eminus calls on matrices with a row for each state.
pytestmark = pytest.mark.may_fall_back("eig", "eigh")

H2 = ("H2", [(0, 0, 0), (0, 0, 1.401043)])  # 0.7414 angstrom
HE = ("He", [(0, 0, 0)])
LIH = ("LiH", [(0, 0, 0), (3, 0, 0)])


@pytest.fixture(autouse=True)
def _on_tenon():
    eminus.config.backend = "numpy"
    eminus.config.verbose = "error"
    enable()
    yield
    disable()


@pytest.mark.parametrize(
    ("molecule", "published"),
    [(H2, -1.103621), (HE, -2.542731)],
)
def test_the_published_energies(backend, molecule, published):
    atoms = eminus.Atoms(*molecule, a=10, ecut=10)
    atoms.s = 30
    scf = eminus.RSCF(atoms, xc="lda,vwn", guess="random", etol=1e-6, opt={"auto": 20})
    assert scf.run() == pytest.approx(published, abs=1e-6)
    assert scf.W[0].backend_type == backend
    kernels = tenon.stats()["backends"][backend]["kernels"]
    assert min(kernels["fft"], kernels["matmul"]) > 20
    if backend == "cpu-tbb":
        assert kernels_run(backend) == kernels
        assert min(kernels["inv"], kernels["eig"], kernels["eigh"]) > 10


def a_few_steps(system, **options):
    scf = eminus.SCF(system, **{"opt": {"pccg": 3}} | options)
    # From orthonormal states with unequal fillings, eminus's first step would depend on the
    # eigenvectors that eig picks for a matrix within rounding of the identity.
    start = require("eminus.dft").guess_random(scf)
    scf.W = [each * xp.linspace(1, 2, each.shape[-1]) for each in start]
    scf.run()
    return scf


def small(molecule=LIH, unrestricted=False, **options):
    return a_few_steps(eminus.Atoms(*molecule, a=6, ecut=3, unrestricted=unrestricted), **options)


def crystal(**options):
    return a_few_steps(eminus.Cell("Si", "diamond", 2, 10.26, kmesh=(2, 1, 1), bands=6, **options))


def empty_bands():
    scf = crystal()
    scf.converge_empty_bands()
    return require("eminus.dft").get_epsilon_unocc(scf, scf.W, scf.Z, **scf._precomputed)


def eigenvalues():
    scf = small()
    return require("eminus.dft").get_epsilon(scf, scf.W)


def saved_and_read():
    small().write("saved.json")
    return eminus.read("saved.json").run()


def wannier_spreads():
    scf, localizer = small(), require("eminus.localizer")
    localised = localizer.get_wannier(scf.atoms, scf.atoms.I(scf.Y[0]), Nit=5)
    return localizer.wannier_cost(scf.atoms, localised)


def scdm_spreads():
    scf = small()
    localised = require("eminus.orbitals").SCDM(scf)
    return require("eminus.localizer").wannier_cost(scf.atoms, localised[0]).sum()


FEATURES = {
    "spin": lambda: small(("Li", [(0, 0, 0)]), unrestricted=True).energies.Etot,
    "pbe": lambda: small(xc="pbe").energies.Etot,
    "pbe_with_spin": lambda: small(xc="pbe", unrestricted=True).energies.Etot,
    "chachiyo": lambda: small(xc="chachiyo").energies.Etot,
    "self_interaction": lambda: small(sic=True).energies.Esic,
    "all_electron": lambda: small(H2, pot="coulomb").energies.Etot,
    "k_points": lambda: crystal().energies.Etot,
    "smearing": lambda: crystal(smearing=0.01).energies.Etot,
    "empty_bands": empty_bands,
    "wannier": wannier_spreads,
    "scdm": scdm_spreads,
    "eigenvalues": eigenvalues,
    "dipole": lambda: require("eminus.tools").get_dipole(small()),
    "json": saved_and_read,
    **{
        name: lambda name=name: small(opt={name: 3}).energies.Etot
        for name in ("sd", "lm", "pclm", "cg", "auto")
    },
}


@pytest.mark.parametrize("feature", FEATURES)
def test_a_feature_gives_what_it_does_on_numpy(backend, feature, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ours = tenon.to_np(FEATURES[feature]())
    assert tenon.stats()["backends"][backend]["kernels"]["fft"] > 0
    disable()
    np.testing.assert_allclose(ours, FEATURES[feature](), rtol=0, atol=1e-7)


def test_scipys_erfc_stays_in_tenon_with_scipys_dtypes():
    erfc = require("scipy.special").erfc
    for dtype in ("int8", "float16", "float32", "float64"):
        x = np.arange(-2, 3, dtype=dtype)
        expected = erfc(x)
        rtol = 1e-6 if expected.dtype == np.float32 else 1e-14
        assert_same(erfc(tenon.array(x)), expected, rtol=rtol)


def test_the_square_root_of_a_hermitian_matrix():
    factor = np.random.default_rng(0).normal(size=(4, 4, 2)) @ [1, 1j]
    root = factor @ factor.conj().T
    assert_same(xp.sqrtm(xp.asarray(root @ root)), root, rtol=1e-10, atol=1e-10)


@pytest.mark.may_fall_back("sqrtm")
def test_any_other_square_root_is_counted_as_a_fallback():
    root = np.array([[2, 1], [0, 2]], complex)
    assert_same(xp.sqrtm(xp.asarray(root @ root)), root, rtol=1e-12, atol=1e-12)
    assert [each["op"] for each in tenon.stats()["fallbacks"]] == ["sqrtm"]


def test_disable_leaves_eminus_as_it_was():
    disable()
    before = dict(vars(xp))
    enable()
    enable()
    assert is_enabled()
    assert isinstance(xp.zeros(2), tenon.Tensor)
    disable()
    disable()
    assert not is_enabled()
    assert vars(xp) == before
    assert isinstance(xp.zeros(2), np.ndarray)
