"""Public architectures with random weights, for the tests and the benchmark of dimexpr.torch."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch.export import Dim

AUTO = Dim.AUTO


class Case(NamedTuple):
    make: Callable  # the model
    inputs: Callable  # its arguments, at some sizes
    axes: tuple  # the dynamic axes of each argument
    example: tuple
    grid: list

    def model(self):
        torch.manual_seed(0)
        return self.make().eval()

    def export(self, model, *, dynamic=True, exporter=torch.export.export, **options):
        shapes = tuple(dict.fromkeys(axes, AUTO) for axes in self.axes) if dynamic else None
        with torch.no_grad():
            return exporter(model, self.inputs(*self.example), dynamic_shapes=shapes, **options)


def vision(make, height=224, width=224):
    sides = [
        (height + 1, width + 3),
        (64, 64),
        (33, 47),
        (height - 1, width + 1),
        (96, 160),
        (8, 8),
    ]
    sides.append((height, width))
    grid = [(batch, *pair) for batch, pair in zip((3, 1, 2, 2, 3, 2, 2), sides, strict=True)]
    return Case(make, images, ((0, 2, 3),), (2, height, width), grid)


def images(batch, height, width):
    return (torch.randn(batch, 3, height, width),)


def torchvision_model(name, **options):
    def make():
        import torchvision

        return torchvision.models.get_model(name, weights=None, **options)

    return make


def tokens(batch, length):
    return torch.randint(100, (batch, length))


class Transformer(torch.nn.Module):
    """One of Hugging Face's, with a function that calls it and gives tensors."""

    def __init__(self, name, call, **config):
        import transformers

        super().__init__()
        architecture = getattr(transformers, name)
        self.inner, self.call = architecture(architecture.config_class(**config)), call


class OneInput(Transformer):
    def forward(self, a):
        return self.call(self.inner, a)


class TwoInputs(Transformer):
    def forward(self, a, b):
        return self.call(self.inner, a, b)


def with_mask(model, ids, mask):
    return model(input_ids=ids, attention_mask=mask, use_cache=False)[0]


def with_cache(model, ids, past):
    import transformers

    cache = transformers.DynamicCache()
    for layer in range(2):
        cache.update(past[layer, 0], past[layer, 1], layer)
    result = model(input_ids=ids, past_key_values=cache, use_cache=True)
    return result[0], result.past_key_values.layers[1].keys


def masked_tokens(batch, length):
    return tokens(batch, length), torch.ones(batch, length, dtype=torch.long)


SMALL = {
    "hidden_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 64,
}
LENGTHS = [(3, 5), (1, 37), (2, 2), (4, 1), (2, 64), (2, 600)]
TWO_LENGTHS = [(3, 5, 9), (1, 7, 2), (2, 1, 30), (2, 2, 2), (2, 40, 1)]

CASES = {
    "resnet18": vision(torchvision_model("resnet18")),
    "mobilenet_v3": vision(torchvision_model("mobilenet_v3_small")),
    "efficientnet_b0": vision(torchvision_model("efficientnet_b0")),
    "convnext": vision(torchvision_model("convnext_tiny")),
    "regnet": vision(torchvision_model("regnet_y_400mf")),
    "lraspp": vision(torchvision_model("lraspp_mobilenet_v3_large", weights_backbone=None)),
    "swin_224": vision(torchvision_model("swin_t")),
    "swin_250x300": vision(torchvision_model("swin_t"), 250, 300),
    "vit": vision(
        lambda: OneInput(
            "ViTModel", lambda model, x: model(x, interpolate_pos_encoding=True)[0], **SMALL
        ),
        96,
        128,
    ),
    "segformer": vision(
        lambda: OneInput("SegformerForSemanticSegmentation", lambda model, x: model(x)[0]), 128, 160
    ),
    "whisper": Case(
        lambda: TwoInputs(
            "WhisperModel",
            lambda model, sound, ids: model(sound, decoder_input_ids=ids, use_cache=False)[0],
            d_model=48,
            encoder_layers=2,
            decoder_layers=2,
            encoder_attention_heads=4,
            decoder_attention_heads=4,
            encoder_ffn_dim=64,
            decoder_ffn_dim=64,
            max_source_positions=50,
        ),
        lambda batch, length: (torch.randn(batch, 80, 100), tokens(batch, length)),
        ((0,), (0, 1)),
        (3, 11),
        LENGTHS,
    ),
    "bert": Case(
        lambda: TwoInputs("BertModel", with_mask, vocab_size=100, **SMALL),
        masked_tokens,
        ((0, 1), (0, 1)),
        (2, 37),
        LENGTHS,
    ),
    "gpt2": Case(
        lambda: TwoInputs(
            "GPT2Model",
            with_mask,
            vocab_size=100,
            n_embd=48,
            n_layer=2,
            n_head=4,
            bos_token_id=0,
            eos_token_id=0,
        ),
        masked_tokens,
        ((0, 1), (0, 1)),
        (2, 37),
        LENGTHS,
    ),
    "llama_cache": Case(
        lambda: TwoInputs("LlamaModel", with_cache, vocab_size=100, num_key_value_heads=2, **SMALL),
        lambda batch, length, past: (tokens(batch, length), torch.randn(2, 2, batch, 2, past, 12)),
        ((0, 1), (2, 4)),
        (3, 7, 19),
        TWO_LENGTHS,
    ),
    "t5": Case(
        lambda: TwoInputs(
            "T5Model",
            lambda model, ids, targets: model(ids, decoder_input_ids=targets, use_cache=False)[0],
            vocab_size=100,
            d_model=48,
            d_kv=12,
            d_ff=64,
            num_layers=2,
            num_heads=4,
        ),
        lambda batch, length, targets: (tokens(batch, length), tokens(batch, targets)),
        ((0, 1), (0, 1)),
        (3, 37, 11),
        TWO_LENGTHS,
    ),
}
