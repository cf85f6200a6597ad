"""Start the generator's embeddings from a published model's."""

import torch

from indexer.errors import InputError
from indexer.neural.pieces import Pieces


def pretrained_embeddings(name: str, pieces: Pieces, width: int) -> torch.Tensor:
    """Each piece's mean vector in a Hugging Face model, on its principal axes."""
    try:
        from huggingface_hub import hf_hub_download
        from tokenizers import Tokenizer
    except ImportError as error:
        raise InputError("--embeddings needs the extra: pip install '.[pretrained]'") from error
    from safetensors import safe_open

    tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")).compile()
    with safe_open(hf_hub_download(name, "model.safetensors"), "pt") as weights:
        names = weights.keys()
        table = weights.get_tensor(next(key for key in names if "word_embeddings" in key)).float()
    # What two unrelated rare characters share is a bare word boundary, or the unknown token.
    first, second = (set(tokenizer.encode(c, add_special_tokens=False).ids) for c in "鬱罠")
    ignored = first & second
    vectors = torch.zeros(len(pieces), table.shape[1])
    for piece, text in enumerate(pieces.decode([[piece] for piece in range(len(pieces))])):
        theirs = tokenizer.encode(text, add_special_tokens=False).ids
        if known := [index for index in theirs if index not in ignored]:
            vectors[piece] = table[known].mean(0)
    vectors -= vectors.mean(0)
    reduced = vectors @ torch.linalg.svd(vectors, full_matrices=False).Vh[:width].T
    scaled = torch.nn.functional.normalize(reduced, dim=1) * 0.5 * width**0.5
    return scaled + 0.1 * torch.randn_like(scaled)
