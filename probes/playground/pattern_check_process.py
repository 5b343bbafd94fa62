"""Run `probes.check` in a subprocess, which does not block the server and can be killed."""

import asyncio
import json
import sys
from contextlib import suppress
from typing import Any

import bpe
import probes
from probes.playground import limits


def build_failure_reply(verdict: str) -> dict[str, Any]:
    return {"passed": False, "verdict": verdict}


async def check_pattern_in_subprocess(pattern: str) -> dict[str, Any]:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
    )
    try:
        async with asyncio.timeout(limits.CHECK_TIMEOUT_SECONDS):
            stdout, _ = await process.communicate(json.dumps(pattern).encode())
    except TimeoutError:
        return build_failure_reply(f"The check timed out after {limits.CHECK_TIMEOUT_SECONDS} seconds.")
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
    if process.returncode:
        return build_failure_reply(f"The check exited with status {process.returncode}. Run `bpelab check`.")
    return dict(json.loads(stdout))


if __name__ == "__main__":
    try:
        check_result = probes.check(json.load(sys.stdin))
        json.dump({"passed": check_result.passed, "verdict": check_result.verdict}, sys.stdout)
    except bpe.BPEError as error:
        json.dump(build_failure_reply(f"The check could not run. {error}"), sys.stdout)
