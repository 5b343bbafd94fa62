"""Download a tokenizer's data files from the Hugging Face Hub. No code is downloaded."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bpe.errors import format_error, suppress_log_warnings
from bpe.formats.huggingface.model_files import MERGES, SETTINGS_FILES, TEMPLATE_GLOBS, TOKENIZER, VOCAB

# OWNER/NAME, and then /SUBFOLDER and @REVISION in either order.
HUB_NAME = re.compile(
    r"(?P<repo_id>\w[\w.-]*/\w[\w.-]*) (?P<subfolder>(/\w[\w.-]*)*)"
    r"(@(?P<revision>(refs/\w+/)?[\w.-]+) (?P<late_subfolder>(/\w[\w.-]*)*))?",
    re.ASCII | re.VERBOSE,
)
MAX_TIMEOUT_SECONDS = 60


def download_model(hub_name: re.Match[str]) -> Path:
    """Download the tokenizer files of `hub_name`, a match of HUB_NAME. Return their cache directory."""
    import huggingface_hub as hub
    from huggingface_hub.utils.tqdm import disable_progress_bars

    subfolder = f"{hub_name['subfolder']}{hub_name['late_subfolder'] or ''}/".lstrip("/")
    repository: dict[str, Any] = {"repo_id": hub_name["repo_id"], "revision": hub_name["revision"]}
    filenames = [TOKENIZER, VOCAB, MERGES, "tekken.json", *SETTINGS_FILES, *TEMPLATE_GLOBS]
    message = f"{hub_name[0]}: No such file or directory, and the download from the Hugging Face Hub failed"
    try:
        patterns = [subfolder + filename for filename in filenames]
        logger_name = hub.snapshot_download.__module__  # Its no-match warning duplicates the error below.
        with limit_request_timeouts(), disable_progress_bars(), suppress_log_warnings(logger_name):
            try:
                snapshot = Path(hub.snapshot_download(**repository, allow_patterns=patterns))
            except hub.errors.LocalEntryNotFoundError:  # The client does not retry its first request.
                snapshot = Path(hub.snapshot_download(**repository, allow_patterns=patterns))
        # In an outage the client returns the cached snapshot, and can verify it only with a cached file list.
        # Without that list, each settings file must be cached or recorded as absent.
        for filename in (TOKENIZER, *SETTINGS_FILES, TEMPLATE_GLOBS[0]):
            if hub.try_to_load_from_cache(**repository, filename=subfolder + filename) is None:
                hub.get_cached_repo_tree(**repository)
    except hub.errors.CachedRepoTreeNotFoundError:
        raise OSError(f"{message}: it cannot be reached, and {filename} is not cached.") from None
    except hub.errors.GatedRepoError:
        raise OSError(f"{message}: the model is gated. Accept its terms and run `hf auth login`.") from None
    except hub.errors.RepositoryNotFoundError, hub.errors.RevisionNotFoundError:
        raise OSError(f"{message}: there is no such model or revision, or it is private.") from None
    except Exception as error:  # The client propagates the exceptions of its HTTP library.
        cause = error.__cause__ or error
        raise OSError(f"{message}: {type(cause).__name__}: {format_error(cause)}") from None
    if not any((snapshot / subfolder).glob("*.json")):
        raise OSError(f"{message}: there are no tokenizer files under that name.")
    return snapshot / subfolder


@contextmanager
def limit_request_timeouts() -> Iterator[None]:
    """Give every request a timeout of at most MAX_TIMEOUT_SECONDS."""
    from huggingface_hub import constants, get_session

    # HF_HUB_ETAG_TIMEOUT overrides the `etag_timeout` argument, and a huge value overflows in the client.
    timeout = constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT_SECONDS)

    def set_timeout(request: Any) -> None:  # Revision and file list requests have no timeout by default.
        request.extensions["timeout"] = dict.fromkeys(("connect", "read", "write", "pool"), timeout)

    hooks = get_session().event_hooks["request"]
    hooks.append(set_timeout)
    try:
        yield
    finally:
        hooks.remove(set_timeout)
