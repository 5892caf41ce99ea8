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
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.outside import TOOLS, program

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
    log: Path

    def token_totals(self):
        """(input, output) of all requests so far, by the server's own log. Input includes cached tokens."""
        log = self.log.read_text(errors="replace")
        prompts = re.findall(r"new prompt.*task\.n_tokens = (\d+)", log)
        replies = re.findall(r"(?<!prompt) eval time =.*?/ +(\d+) tokens", log)
        return sum(map(int, prompts)), sum(map(int, replies))


@contextlib.contextmanager
def llama_server(context=2048):
    port = _free_port()
    command = [
        *(program("llama-server"), "--model", _installed_model(), "--alias", "smol"),
        *("--host", "127.0.0.1", "--port", str(port), "--offline", "--no-ui", "--verbosity", "4"),
        *("--ctx-size", str(context), "--parallel", "1", "--threads", "1", "--cache-ram", "0"),
        *("--chat-template-file", CHAT_TEMPLATE),
    ]
    with _serving(command, {}, f"http://127.0.0.1:{port}/health") as log:
        yield ModelServer(f"http://127.0.0.1:{port}/v1", "openai/smol", log)


@contextlib.contextmanager
def ollama_server():
    _installed_model()
    with _ollama() as server:
        yield server


def install_model():
    """Ollama converts the weights as it imports them, and llama.cpp reads the file that it makes."""
    from huggingface_hub import snapshot_download

    with tempfile.TemporaryDirectory() as folder, _ollama() as server:
        snapshot_download(
            SOURCE, local_dir=folder, allow_patterns=["*.safetensors", "config.json", "*token*.json"]
        )
        modelfile = Path(folder, "Modelfile")
        modelfile.write_text("FROM .\nPARAMETER num_thread 1\n")
        environment = os.environ | {"OLLAMA_HOST": server.url}
        subprocess.run([program("ollama"), "create", "smol", "-f", modelfile], env=environment, check=True)
    manifest = next((MODELS / "ollama" / "manifests").rglob("smol/latest"))
    layers = json.loads(manifest.read_text())["layers"]
    weights = next(layer["digest"] for layer in layers if layer["mediaType"].endswith(".model"))
    GGUF.unlink(missing_ok=True)
    GGUF.symlink_to(Path("ollama", "blobs", weights.replace(":", "-")))


def _installed_model():
    return GGUF if GGUF.exists() else pytest.skip("the model is not installed; run .ci/install-model-servers")


@contextlib.contextmanager
def _ollama():
    url = f"http://127.0.0.1:{_free_port()}"
    settings = {"OLLAMA_HOST": url, "OLLAMA_NO_CLOUD": "1", "OLLAMA_MODELS": str(MODELS / "ollama")}
    with _serving([program("ollama"), "serve"], settings, url) as log:
        yield ModelServer(url, "ollama_chat/smol", log)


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
