"""One name for the classes that every architecture has its own of."""

from __future__ import annotations

from onehot_lint.libraries.registry import library

_CLASSES = (
    (r"\w+For(?:Sequence|Image|Video)Classification(?:Learned|Fourier|ConvProcessing)?", "Classifier"),
    (r"(?!DataCollator)\w+ForTokenClassification", "TokenClassifier"),
    (r"\w+ForSemanticSegmentation", "Segmenter"),
    (r"\w+(?:ForMaskedLM|ForCausalLM|LMHeadModel)", "LanguageModel"),
    (r"\w*PreTrainedModel", "PreTrainedModel"),
    (r"(?!PreTrainedModel|LanguageModel)[A-Z]\w*Model", "Encoder"),
    (r"(?!\w*(?:Generation|BitsAndBytes|Quantization|GPTQ))[A-Z]\w*Config", "Config"),
    (r"\w+Tokenizer(?:Fast)?", "Tokenizer"),
    (r"\w+(?:ImageProcessor(?:Fast)?|FeatureExtractor)", "ImageProcessor"),
    (r"(?:Sequence|Token|Image)ClassifierOutput\w*", "Output"),
    (r"Trainer", "Trainer"),
)
_PATH = r"^transformers\.(?:[a-z_0-9]+\.)*(?!TF|Flax){}(\.[a-z_]+)?$"

library.respell("transformers.", *((_PATH.format(pattern), rf"transformers.{usual}\1") for pattern, usual in _CLASSES))
library.respell(
    "transformers.TF", (r"\.TF\w+For(?:Sequence|Image)Classification(?=\.from_pretrained$)", ".KerasClassifier")
)
