"""Embed the JSON list of texts in the named file with sentence-transformers."""

import json
import sys
from pathlib import Path

from sentence_transformers import SentenceTransformer

NAME = "sentence-transformers/all-MiniLM-L6-v2"

if __name__ == "__main__":
    model = SentenceTransformer(NAME, device="cpu")
    model.max_seq_length = 128
    texts = list(dict.fromkeys(json.loads(Path(sys.argv[1]).read_bytes())))
    print(len(model.encode(texts, output_value="token_embeddings")))
