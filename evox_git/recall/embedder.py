"""Compute the embedding vectors of tasks and genes."""

import os

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from evox_git.errors import StorageError
from evox_git.recall.embedding_model import ONNX_FILE, TOKENIZER_FILE
from evox_git.text.gene_features import GeneFeatures
from evox_git.text.terms import split_words

type Vector = np.ndarray[tuple[int, ...], np.dtype[np.int8]]

DIMENSIONS = 384
# The components of a unit vector fit in a signed byte after multiplication by this factor.
VECTOR_SCALE = 400
MAX_TOKENS = 128
_EMBEDDED_FIELDS = ("tool", "summary", "context", "avoid", "fix")


class Embedder:
    """The embedding model in `model_directory`. `model_key` identifies it in cache file names."""

    def __init__(self, model_directory: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # Optimizing the graph or packing its weights takes longer than it saves on one short text.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.disable_prepacking", "1")
        onnx_path = os.path.join(model_directory, ONNX_FILE)
        try:
            self._tokenizer = Tokenizer.from_file(os.path.join(model_directory, TOKENIZER_FILE))
            self._session = onnxruntime.InferenceSession(
                onnx_path, options, ["CPUExecutionProvider"]
            )
        except Exception as error:  # Neither library has a base class for its errors.
            raise StorageError(
                f"The model in {model_directory} is corrupt: {error}",
                "Delete the directory and run `evox semantic`.",
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        self.model_key = str(os.path.getsize(onnx_path))

    def embed_text(self, text: str) -> Vector:
        """Embed `text` alone: in a batch, a quantized model's output depends on the other texts."""
        if not text.isascii():
            # The model supports only English, so use the glossary's translation.
            text = " ".join(filter(str.isascii, split_words(text)))
        token_ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        inputs = {
            "input_ids": token_ids,
            "attention_mask": np.ones_like(token_ids),
            "token_type_ids": np.zeros_like(token_ids),
        }
        mean = self._session.run(None, inputs)[0][0].mean(axis=0)
        scaled = mean / np.linalg.norm(mean) * VECTOR_SCALE
        vector: Vector = scaled.round().clip(-127, 127).astype(np.int8)
        return vector

    def embed_gene(self, gene: GeneFeatures) -> Vector:
        """Embed the text fields, the signals and the first key line of `gene`."""
        parts = [gene.fields[name] for name in _EMBEDDED_FIELDS if gene.fields.get(name)]
        parts += [line.text for line in gene.signals + gene.key_lines[:1]]
        return self.embed_text(" ".join(parts))
