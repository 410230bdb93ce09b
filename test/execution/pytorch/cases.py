"""Models and single ops of PyTorch, for check_exports.py.

Each function of `CASES` returns something to call, and its arguments. Weights are among those,
which keeps them out of the exported text.
"""

import functools

import torch
import torch.nn.functional as F
import transformers
from torch.fx.experimental.proxy_tensor import make_fx


def with_weights(model, call, *data):
    """`call` gets a function that stands for `model`, and `data`."""
    weights = dict(model.eval().named_parameters()) | dict(model.named_buffers())

    def function(*arguments):
        named = dict(zip(weights, arguments[len(data) :], strict=True))

        def forward(**inputs):
            return torch.func.functional_call(model, named, (), inputs)

        return call(forward, *arguments[: len(data)])

    return function, (*data, *(weight.detach().clone() for weight in weights.values()))


def whisper_decoder():
    decoder = transformers.WhisperModel.from_pretrained("openai/whisper-tiny").decoder

    # Without an attention mask, it looks for packed sequences, with a scan.
    def decode(forward, tokens, audio):
        result = forward(input_ids=tokens, encoder_hidden_states=audio, use_cache=False)
        return result.last_hidden_state

    tokens = torch.tensor([[50258, 50259, 50359, 50363, 2221, 13, 2326]])
    return with_weights(decoder, decode, tokens, torch.randn(1, 100, 384))


def detr():
    model = transformers.DetrForObjectDetection.from_pretrained("facebook/detr-resnet-50")

    # Its position embeddings are scans of the mask.
    def detect(forward, image, mask):
        result = forward(pixel_values=image, pixel_mask=mask)
        return result.logits, result.pred_boxes

    image = F.interpolate(torch.randn(1, 3, 8, 10), size=(128, 160), mode="bicubic")
    mask = torch.ones(1, 128, 160, dtype=torch.int64)
    mask[:, :, 128:] = 0
    return with_weights(model, detect, image, mask)


def training_step():
    """Gives the loss, and the weights after a step of gradient descent."""
    nn = torch.nn
    model = nn.Sequential(
        *(nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(8, 16, 3, stride=2), nn.ReLU(), nn.Flatten(), nn.Linear(16 * 6 * 6, 10)),
    )
    weights = {name: weight.detach() for name, weight in model.named_parameters()}

    def step(images, labels, *old):
        def get_loss(values):
            logits = torch.func.functional_call(model, dict(zip(weights, values)), images)
            return F.cross_entropy(logits, labels)

        gradients, loss = torch.func.grad_and_value(get_loss)(old)
        return loss, *(weight - 0.5 * gradient for weight, gradient in zip(old, gradients))

    labels = torch.tensor([3, 9, 0, 3, -100, 7, 1, 3])  # Cross-entropy ignores -100.
    arguments = torch.randn(8, 1, 28, 28), labels, *weights.values()
    # torch.export takes no gradients, but it does take their trace.
    return make_fx(step)(*arguments), arguments


def with_ties(*shape):
    return torch.randint(-9, 10, shape).float()


def scans():
    def function(x, factors):
        return x.cumsum(1), x.cumsum(0), (x > 0).cumsum(1), factors.cumprod(1)

    return function, (with_ties(3, 20000), 1 + torch.randn(7, 300) / 50)


def sorts():
    def function(x, distinct):
        return (
            *x.sort(dim=1),
            *x.sort(dim=0, descending=True),
            x.argsort(dim=1, descending=True),
            (x > 0).argsort(dim=1),
            *distinct.topk(5),
            *distinct.topk(3, largest=False),
            *distinct.kthvalue(4),
        )

    x = with_ties(5, 700)
    x[torch.rand(x.shape) < 0.05] = torch.nan
    return function, (x, torch.randperm(3000).reshape(3, 1000).float())


def scatters():
    def function(x, values, repeated, distinct):
        return (
            x.scatter(1, distinct, values[:, : distinct.shape[1]]),
            x.scatter_add(1, repeated, values),
            *(x.scatter_reduce(1, repeated, values, how) for how in ("amax", "amin", "mean")),
            x.scatter_reduce(1, repeated, values, "sum", include_self=False),
        )

    distinct = torch.rand(6, 50).argsort()[:, :20]
    return function, (with_ties(6, 50), with_ties(6, 200), torch.randint(50, (6, 200)), distinct)


def indexed_updates():
    def function(table, rows, repeated, distinct):
        return (
            table.index_put((distinct,), rows[: len(distinct)]),
            table.index_put((repeated,), rows, accumulate=True),
            table.index_add(0, repeated, rows),
            torch.ops.aten.embedding_dense_backward(rows, repeated, len(table), 2, False),
        )

    indices = torch.randint(30, (100,)), torch.randperm(30)[:12]
    return function, (with_ties(30, 24), with_ties(100, 24), *indices)


def counts():
    def function(x, labels):
        return x.nonzero(), labels.bincount()

    return function, (with_ties(9, 40).relu(), torch.randint(17, (500,)))


def attention():
    """check_exports.py keeps this op whole, where torch-mlir by default decomposes it."""

    def function(query, key, value, bias):
        attend = functools.partial(F.scaled_dot_product_attention, query, key, value)
        return attend(), attend(is_causal=True), attend(bias), attend(bias > -0.5)

    bias = torch.randn(1, 2, 20, 20)
    bias[0, 0, 3] = -torch.inf
    return function, (*(torch.randn(1, 2, 20, 16) for _ in range(3)), bias)


CASES = {
    case.__name__: case
    for case in (
        *(scans, sorts, scatters, indexed_updates, counts, attention),
        *(training_step, whisper_decoder, detr),
    )
}
