"""Fixtures for external data. If the data is missing, a test is skipped locally and fails in CI."""

import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import SHARED_DATA, skip_or_fail

# Override any inherited timeout: a very large value overflows in huggingface_hub's HTTP client.
os.environ["HF_HUB_ETAG_TIMEOUT"] = "60"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        skip_or_fail("requires the test data in ../shared/data")
    return SHARED_DATA


@pytest.fixture(scope="session")
def tiktoken_cache(shared_data, tmp_path_factory):
    """Point TIKTOKEN_CACHE_DIR at a cache that contains cl100k_base, o200k_base and p50k_base."""
    cache_directory = tmp_path_factory.mktemp("tiktoken")
    for cached_file in (shared_data / "tiktoken-cache").iterdir():
        shutil.copyfile(cached_file, cache_directory / cached_file.name)
    os.environ["TIKTOKEN_CACHE_DIR"] = str(cache_directory)
    return cache_directory


@pytest.fixture(scope="session")
def download_hub_file():
    """Return a function that downloads `filename` from the Hub repository `repo_id` and returns its path."""
    from huggingface_hub import hf_hub_download

    def download_file(repo_id, filename="tokenizer.json"):
        try:
            return Path(hf_hub_download(repo_id, filename))
        except Exception as error:
            skip_or_fail(f"requires {repo_id} from the Hugging Face Hub ({type(error).__name__})")

    return download_file


@pytest.fixture(scope="session")
def edge_case_strings():
    lines = (Path(__file__).parent / "data" / "tricky-strings.jsonl").read_text("utf-8").splitlines()
    return [json.loads(line)["text"] for line in lines]
