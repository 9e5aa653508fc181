"""Embed texts with onnxruntime and tokenizers, as fast as we know how in Python.

Usage: embed_onnxruntime.py MODEL TOKENIZER TEXTS [--workers]

TEXTS is a JSON list. With --workers, each core runs texts one at a time on one
thread; otherwise batches of similar length are spread over all cores.
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

MAX_TOKENS = 128
BATCH = 16


class Encoder:
    """A BERT that embeds each distinct text once."""

    def __init__(self, model: str, tokenizer: str, *, workers: bool) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1 if workers else os.cpu_count()
        self.session = onnxruntime.InferenceSession(model, options)
        self.tokenizer = Tokenizer.from_file(tokenizer)
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.workers = workers

    def run(self, batch: list[list[int]]) -> list[NDArray[np.float32]]:
        ids = np.zeros((len(batch), max(map(len, batch))), np.int64)
        for row, tokens in zip(ids, batch, strict=True):
            row[: len(tokens)] = tokens
        inputs = {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": 0 * ids}
        vectors = self.session.run(None, inputs)[0]
        return [row[: len(tokens)] for row, tokens in zip(vectors, batch, strict=True)]

    def embed(self, texts: list[str]) -> dict[str, NDArray[np.float32]]:
        distinct = list(dict.fromkeys(texts))
        ids = {t: e.ids for t, e in zip(distinct, self.tokenizer.encode_batch(distinct), strict=True)}
        distinct.sort(key=lambda text: len(ids[text]))
        # Padding a lone description to its report's length would only cost time.
        size = 1 if self.workers or len(distinct) < BATCH else BATCH
        batches = [[ids[t] for t in distinct[i : i + size]] for i in range(0, len(distinct), size)]
        with ThreadPoolExecutor(os.cpu_count() if self.workers else 1) as pool:
            vectors = [v for batch in pool.map(self.run, batches) for v in batch]
        return dict(zip(distinct, vectors, strict=True))


if __name__ == "__main__":
    encoder = Encoder(sys.argv[1], sys.argv[2], workers="--workers" in sys.argv)
    print(len(encoder.embed(json.loads(Path(sys.argv[3]).read_bytes()))))
