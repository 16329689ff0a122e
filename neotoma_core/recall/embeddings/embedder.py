"""A local ONNX model that turns a text into a unit vector."""

import os
import re
from functools import lru_cache
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import orjson
from numpy.typing import NDArray

from neotoma_core.errors import NeotomaError

Floats: TypeAlias = NDArray[np.float32]

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_POOLING = "1_Pooling/config.json"
_PROMPTS = "config_sentence_transformers.json"
_LIMITS = {"sentence_bert_config.json": "max_seq_length", "tokenizer_config.json": "model_max_length"}
_USUAL_TOKENS, _MOST_TOKENS = 256, 512
_CHARACTERS_A_TOKEN = 16
# The e5 models were trained with these prefixes, and say so only in their names and their model cards.
_E5, _E5_PROMPTS = re.compile(r"(?i)(?<![a-z\d])e5-"), {"query": "query: ", "passage": "passage: "}
_SAMPLE_BYTES = 1 << 20
_UNRELATED = ("The train left late.", "Add salt and butter.", "Her knee still hurts.", "Taxes are due soon.")
_CHOOSE = f"Set embeddings to a model with tokenizer.json and model.onnx, such as {DEFAULT_MODEL}, or to its folder."


class Embedder:
    """A loaded model. Its `key` comes from its files, so it is the same by name and in any folder."""

    def __init__(self, folder: Path, weights: Path, name: str) -> None:
        onnxruntime, tokenizers = _libraries()
        tokenizer = tokenizers.Tokenizer.from_file(folder / _TOKENIZER)
        limits = filter(None, (_config(folder, file).get(key) for file, key in _LIMITS.items()))
        self.most_tokens = int(min(next(limits, _USUAL_TOKENS), _MOST_TOKENS))
        tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(self.most_tokens)
        self._tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # One short text gains little from more threads, and one thread gives the same sums on any number of cores.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        self._inputs = [given.name for given in self._session.get_inputs()]
        self._takes_first_token = bool(_config(folder, _POOLING).get("pooling_mode_cls_token"))
        prompts = _config(folder, _PROMPTS).get("prompts") or (_E5_PROMPTS if _E5.search(name) else {})
        self._before_question: str = prompts.get("query", "")
        self._before_text: str = prompts.get("passage") or prompts.get("document", "")
        self.key = _fingerprint(weights) + self._before_text
        samples = np.array([self.embed(text) for text in _UNRELATED])
        self.size: int = samples.shape[1]
        self._chance = float((samples @ samples.T)[np.triu_indices(len(samples), 1)].mean())

    def cosine_at(self, closeness: float) -> float:
        """Return the cosine that lies some way from unrelated (0) to equal (1), as models differ in their range."""
        return self._chance + closeness * (1 - self._chance)

    def embed(self, text: str) -> Floats:
        """Return the vector of a stored text, or of as much of it as the model takes."""
        return self._vector(self._before_text + text)

    def question(self, text: str) -> Floats:
        """Return the vector of a question, which some models must be told from a stored text."""
        return self._vector(self._before_question + text)

    def _vector(self, text: str) -> Floats:
        ids = np.array([self._tokenizer.encode(text[: _CHARACTERS_A_TOKEN * self.most_tokens]).ids], dtype=np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self._session.run(None, {name: known[name] for name in self._inputs})[0][0]
        if vector.ndim == 2:
            vector = vector[0] if self._takes_first_token else vector.mean(axis=0)
        return np.asarray(vector / (np.linalg.norm(vector) or 1), dtype=np.float32)


def load(model: str, *, download: bool = False) -> Embedder:
    """Return the model of a name or in a folder. Only with `download`, and only if it is missing, is it fetched."""
    try:
        folder = _folder(model, download)
        if not (weights := _weights(folder)):
            raise _bad_model(f"{folder} holds no embedding model.")
        return _loaded(folder, weights, Path(model).name, weights.stat().st_mtime_ns)
    except NeotomaError:
        raise
    except ImportError as error:
        raise NeotomaError(
            "Matching by meaning needs the embeddings extra. Install Neotoma with it, "
            "as in `pip install '.[embeddings]'`, or clear the embeddings setting.",
            code="missing_extra",
        ) from error
    # The libraries raise errors of their own, with no common base, for files that they cannot fetch or read.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        raise _bad_model(f"The embedding model {model} cannot be loaded ({cause}).") from error


def _bad_model(cause: str) -> NeotomaError:
    return NeotomaError(f"{cause} {_CHOOSE}", code="bad_model")


def _libraries() -> tuple[Any, Any]:
    # Some builds of onnxruntime report usage unless this is set before they load.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    onnxruntime = import_module("onnxruntime")
    onnxruntime.disable_telemetry_events()
    return onnxruntime, import_module("tokenizers")


@lru_cache(maxsize=2)
def _loaded(folder: Path, weights: Path, name: str, _modified: int) -> Embedder:
    return Embedder(folder, weights, name)


def _config(folder: Path, name: str) -> dict[str, Any]:
    found: dict[str, Any] = orjson.loads((folder / name).read_bytes()) if (folder / name).is_file() else {}
    return found


def _weights(folder: Path) -> Path | None:
    found = (folder / name for name in _WEIGHTS if (folder / name).is_file())
    return next(found, None) if (folder / _TOKENIZER).is_file() else None


def _folder(model: str, download: bool) -> Path:
    path = Path(model).expanduser()
    if path.is_dir():
        return path.resolve()
    # A mistyped path must not be sent to the hub as a name.
    if path.is_absolute() or path.exists() or model.startswith(".") or model.count("/") != 1:
        raise _bad_model(f"{model} is neither a folder nor a name of the form publisher/model.")
    from huggingface_hub import try_to_load_from_cache

    cached = try_to_load_from_cache(model, _TOKENIZER)
    if isinstance(cached, str) and _weights(Path(cached).parent):
        return Path(cached).parent
    if not download:
        raise NeotomaError(
            f"The embedding model {model} is not on this machine.",
            code="model_not_downloaded",
            fix="`neotoma consolidate` downloads it.",
        )
    return _download(model)


def _download(model: str) -> Path:
    # Missing packages should show before a long download does.
    _libraries()
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

    try:
        folder = Path(hf_hub_download(model, _TOKENIZER)).parent
    except (HfHubHTTPError, LocalEntryNotFoundError) as error:
        raise _bad_model(
            f"The embedding model {model} cannot be downloaded. Check its name and your connection."
        ) from error

    def fetched(name: str) -> bool:
        try:
            return bool(hf_hub_download(model, name))
        # A mirror's plain 404 for an optional file comes as the second.
        except (HfHubHTTPError, LocalEntryNotFoundError):
            return False

    for name in (_POOLING, _PROMPTS, *_LIMITS):
        fetched(name)
    for name in _WEIGHTS:
        # A large model keeps its tensors in a second file. That comes first, as the model file marks a whole download.
        fetched(f"{name}_data")
        if fetched(name):
            break
    return folder


def _fingerprint(weights: Path) -> str:
    """Hash the size and the middle of a file, since reading it all would slow each command."""
    if (tensors := weights.with_name(f"{weights.name}_data")).is_file():
        weights = tensors
    size = weights.stat().st_size
    with weights.open("rb") as file:
        file.seek(max(0, size - _SAMPLE_BYTES) // 2)
        return sha256(b"%d " % size + file.read(_SAMPLE_BYTES)).hexdigest()[:16]
