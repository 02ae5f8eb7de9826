"""Networks that are published only as weights, written in PyTorch and exported by it."""

import threading
import warnings

import torch
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

# The exporter keeps its state in globals.
exporting = threading.Lock()


def save(network, example, path, inputs, outputs, **options):
    """`inputs` and `outputs` give each name its symbolic axes."""
    with exporting, warnings.catch_warnings(action="ignore"), torch.no_grad():
        names = dict(input_names=list(inputs), output_names=list(outputs), dynamic_axes=inputs | outputs)
        torch.onnx.export(network.eval(), example, path, dynamo=False, opset_version=17, **names, **options)


def convolution(inputs, outputs, size, stride):
    return nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)


class Residual(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = convolution(inputs, outputs, 3, stride), nn.BatchNorm2d(outputs)
        self.conv2, self.bn2 = convolution(outputs, outputs, 3, 1), nn.BatchNorm2d(outputs)
        shortcut = [convolution(inputs, outputs, 1, stride), nn.BatchNorm2d(outputs)] if stride > 1 else []
        self.downsample = nn.Sequential(*shortcut)

    def forward(self, x):
        return (self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())) + self.downsample(x)).relu()


class ResNet18(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv1, self.bn1 = convolution(3, 64, 7, 2), nn.BatchNorm2d(64)
        self.layer1, self.layer2, self.layer3, self.layer4 = (
            nn.Sequential(Residual(max(64, width // 2), width), Residual(width, width)) for width in (64, 128, 256, 512)
        )
        self.fc = nn.Linear(512, 1000)

    def forward(self, x):
        x = functional.max_pool2d(self.bn1(self.conv1(x)).relu(), 3, 2, 1)
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return self.fc(functional.adaptive_avg_pool2d(x, 1).flatten(1))


def resnet18(weights, path):
    network = ResNet18()
    network.load_state_dict(load_file(weights))
    save(network, (torch.zeros(1, 3, 224, 224),), path, {"pixel_values": {0: "batch"}}, {"logits": {0: "batch"}})


LAYERS, HEADS, WIDTH = 6, 12, 768
HEAD = WIDTH // HEADS


class Gpt2(nn.Module):
    """Takes and gives a cache of keys and values, under the names that Optimum's exports use."""

    def __init__(self, weights):
        super().__init__()
        names = {name: name.removeprefix("transformer.").replace(".", "_") for name in weights}
        self.weights = nn.ParameterDict({names[name]: nn.Parameter(value, False) for name, value in weights.items()})

    def affine(self, name, x):
        return x @ self.weights[f"{name}_weight"] + self.weights[f"{name}_bias"]

    def norm(self, name, x):
        return functional.layer_norm(x, (WIDTH,), self.weights[f"{name}_weight"], self.weights[f"{name}_bias"])

    def forward(self, input_ids, attention_mask, position_ids, *past):
        batch, length = input_ids.shape
        places = torch.arange(attention_mask.shape[1])
        visible = (places <= places[past[0].shape[2] :, None]) & (attention_mask[:, None, None, :] != 0)
        bias = torch.where(visible, 0.0, torch.finfo(torch.float32).min)
        words = self.weights["wte_weight"]
        x = functional.embedding(input_ids, words) + functional.embedding(position_ids, self.weights["wpe_weight"])
        present = []
        for layer in range(LAYERS):
            parts = self.affine(f"h_{layer}_attn_c_attn", self.norm(f"h_{layer}_ln_1", x)).split(WIDTH, 2)
            query, key, value = (part.view(batch, length, HEADS, HEAD).transpose(1, 2) for part in parts)
            key, value = torch.cat((past[2 * layer], key), 2), torch.cat((past[2 * layer + 1], value), 2)
            present += [key, value]
            mixed = (query @ key.transpose(2, 3) / HEAD**0.5 + bias).softmax(-1) @ value
            x = x + self.affine(f"h_{layer}_attn_c_proj", mixed.transpose(1, 2).reshape(batch, length, WIDTH))
            inner = self.affine(f"h_{layer}_mlp_c_fc", self.norm(f"h_{layer}_ln_2", x))
            x = x + self.affine(f"h_{layer}_mlp_c_proj", functional.gelu(inner, approximate="tanh"))
        return functional.linear(self.norm("ln_f", x), words), *present


def gpt2(weights, path):
    caches = [f"{layer}.{part}" for layer in range(LAYERS) for part in ("key", "value")]
    tokens = {0: "batch", 1: "length"}
    inputs = {"input_ids": tokens, "attention_mask": {0: "batch", 1: "total"}, "position_ids": tokens}
    inputs |= {f"past_key_values.{cache}": {0: "batch", 2: "past"} for cache in caches}
    outputs = {"logits": tokens} | {f"present.{cache}": {0: "batch", 2: "total"} for cache in caches}
    ids, mask = torch.ones(1, 2, dtype=torch.int64), torch.ones(1, 5, dtype=torch.int64)
    example = (ids, mask, ids.clone(), *(torch.zeros(1, HEADS, 3, HEAD) for _ in caches))
    # Folding would store the table of words twice, once transposed.
    save(Gpt2(load_file(weights)), example, path, inputs, outputs, do_constant_folding=False)
