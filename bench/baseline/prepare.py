"""Put the encoder for the baselines in the named folder: whole, and cut to qtr's number of layers.

Usage: prepare.py FOLDER REPOSITORY REVISION FILE LAYERS
"""

import shutil
import sys
from pathlib import Path

import onnx.utils
from huggingface_hub import hf_hub_download

if __name__ == "__main__":
    folder, (repository, revision, file, layers) = Path(sys.argv[1]), sys.argv[2:]
    shutil.copy(hf_hub_download(repository, file, revision=revision), folder / "whole.onnx")
    shutil.copy(hf_hub_download(repository, "tokenizer.json", revision=revision), folder / "tokenizer.json")
    inputs = ["input_ids", "attention_mask", "token_type_ids"]
    output = f"/encoder/layer.{int(layers) - 1}/output/LayerNorm/Add_1_output_0"
    onnx.utils.extract_model(folder / "whole.onnx", folder / "cut.onnx", inputs, [output], check_model=False)
