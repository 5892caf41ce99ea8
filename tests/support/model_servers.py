"""Real model servers on loopback, serving SmolLM2. Run as a module, this fetches and imports the model."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import aiohttp
import pytest

from tests.support.outside import TOOLS, program
from tests.support.standin import StandIn, fail

SOURCE = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODELS = TOOLS / "models"
GGUF = MODELS / "smol.gguf"
CHAT_TEMPLATE = Path(__file__).with_name("smol_chat.jinja")
START_TIMEOUT_S = 120


@dataclass
class ModelServer:
    url: str
    """The spec's `base_url`."""
    model: str
    """The spec's `model`."""
    token_totals: Callable[[], tuple[int, int]]
    """The server's own count of (input, output) tokens so far. Input includes cached tokens."""


@contextlib.contextmanager
def llama_server(context=2048):
    port = _free_port()
    url = f"http://127.0.0.1:{port}"
    command = [
        *(program("llama-server"), "--model", _installed_model(), "--alias", "smol"),
        *("--host", "127.0.0.1", "--port", str(port), "--offline", "--no-ui", "--verbosity", "4"),
        *("--ctx-size", str(context), "--parallel", "1", "--threads", "1", "--cache-ram", "0"),
        *("--chat-template-file", CHAT_TEMPLATE),
    ]
    with _serving(command, {}, f"{url}/health") as log:
        counts = (r"new prompt.*task\.n_tokens = (\d+)", r"(?<!prompt) eval time =.*?/ +(\d+) tokens")
        yield ModelServer(f"{url}/v1", "openai/smol", lambda: _sums(counts, log.read_text(errors="replace")))


@contextlib.contextmanager
def ollama_server():
    """Ollama keeps no totals, so it stands behind a relay that adds up the counts in its replies."""
    _installed_model()
    replies = []

    async def relay(seen):
        async with aiohttp.request("POST", url + seen.path, json=seen.body) as response:
            replies.append(await response.text())
        return fail(response.status, replies[-1], {"Content-Type": response.content_type})

    counts = (r'"(?:prompt_eval_count|prompt_tokens)":(\d+)', r'"(?:eval_count|completion_tokens)":(\d+)')
    with _ollama() as url, StandIn(relay) as front:
        yield ModelServer(
            front.url.removesuffix("/v1"), "ollama_chat/smol", lambda: _sums(counts, "".join(replies))
        )


def install_model():
    """Ollama converts the weights as it imports them, and llama.cpp reads the file that it makes."""
    from huggingface_hub import snapshot_download

    with tempfile.TemporaryDirectory() as folder, _ollama() as url:
        snapshot_download(
            SOURCE, local_dir=folder, allow_patterns=["*.safetensors", "config.json", "*token*.json"]
        )
        modelfile = Path(folder, "Modelfile")
        modelfile.write_text("FROM .\nPARAMETER num_thread 1\n")
        environment = os.environ | {"OLLAMA_HOST": url}
        subprocess.run([program("ollama"), "create", "smol", "-f", modelfile], env=environment, check=True)
    manifest = next((MODELS / "ollama" / "manifests").rglob("smol/latest"))
    layers = json.loads(manifest.read_text())["layers"]
    weights = next(layer["digest"] for layer in layers if layer["mediaType"].endswith(".model"))
    GGUF.unlink(missing_ok=True)
    GGUF.symlink_to(Path("ollama", "blobs", weights.replace(":", "-")))


def _sums(patterns, text):
    return tuple(sum(map(int, re.findall(pattern, text))) for pattern in patterns)


def _installed_model():
    return GGUF if GGUF.exists() else pytest.skip("the model is not installed; run .ci/install-model-servers")


@contextlib.contextmanager
def _ollama():
    url = f"http://127.0.0.1:{_free_port()}"
    settings = {"OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1", "OLLAMA_MODELS": str(MODELS / "ollama")}
    with _serving([program("ollama"), "serve"], settings, url):
        yield url


@contextlib.contextmanager
def _serving(command, settings, health_url):
    with tempfile.TemporaryDirectory() as home, Path(home, "log").open("wb") as output:
        log = Path(output.name)
        environment = os.environ | settings | {"HOME": home}
        process = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
        try:
            _wait_until_healthy(process, health_url, log)
            yield log
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)  # the group, because Ollama starts a runner
            process.wait()


def _wait_until_healthy(process, url, log):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + START_TIMEOUT_S
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), opener.open(url, timeout=5):
            return
        time.sleep(0.1)
    raise RuntimeError(f"The server did not start:\n{log.read_text(errors='replace')[-2000:]}")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


if __name__ == "__main__":
    install_model()
