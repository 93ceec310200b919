import atexit
import os
import tempfile

import pytest
from hypothesis import settings

os.environ["MPLBACKEND"] = "agg"

# No test, doctest or child process downloads a model, or finds one on this machine.
_NO_MODELS = tempfile.TemporaryDirectory()
atexit.register(_NO_MODELS.cleanup)
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["HF_HUB_CACHE"] = os.environ["SKLEARN_MTM_MODEL_CACHE"] = _NO_MODELS.name
os.environ["SKLEARN_MTM_VECTOR_CACHE"] = "0"
os.environ.pop("SKLEARN_MTM_MODELS", None)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40
)
settings.load_profile("seeded")


@pytest.fixture(scope="module")
def sample_models():
    """Stand in for the pretrained models, with the words of the sample table."""
    from stand_in_pretrained import install, sample_vectors  # after the settings above

    with pytest.MonkeyPatch.context() as patch:
        yield install(patch, sample_vectors())
