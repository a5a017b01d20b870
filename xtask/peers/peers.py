"""Runs the other speech engines for `cargo xtask`, and the text normaliser that scores them all.

peers.py fetch SIZE FOLDER     downloads a checkpoint
peers.py batched MODELS FILE   prints a long recording's text, by batched faster-whisper
peers.py serve MODELS          answers one JSON request a line
"""

import json
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

THREADS = 2
RATE = 16000


@cache
def faster_whisper(models: Path) -> Any:  # noqa: ANN401
    from faster_whisper import WhisperModel

    return WhisperModel(str(models / "ct2"), compute_type="int8", cpu_threads=THREADS)


@cache
def whisper_cpp(models: Path) -> Any:  # noqa: ANN401
    from pywhispercpp.model import Model

    model = Model(
        str(models / "ggml.bin"),
        n_threads=THREADS,
        language="en",
        no_timestamps=True,
        print_progress=False,
        context_params={"flash_attn": True},
        redirect_whispercpp_logs_to=None,
    )
    features = model.system_info()
    if "AVX2 = 1" not in features and "NEON = 1" not in features:
        sys.exit(f"this whisper.cpp was built without vector instructions: {features}")
    return model


def transcribe(models: Path, engine: str, file: str) -> dict[str, object]:
    """Times a warm engine on audio that is already in memory."""
    from faster_whisper import decode_audio

    audio = decode_audio(file)
    model = whisper_cpp(models) if engine == "whisper.cpp" else faster_whisper(models)
    began = time.perf_counter()
    if engine == "whisper.cpp":
        segments = model.transcribe(audio)
    else:
        tuning = {"without_timestamps": True, "temperature": 0} if "tuned" in engine else {}
        segments, _ = model.transcribe(audio, beam_size=1, language="en", **tuning)
    text = " ".join(segment.text for segment in segments)
    return {"text": text, "seconds": time.perf_counter() - began}


def mark(models: Path, file: str) -> dict[str, object]:
    """Where the speech and each word end, by a peer, so that Hearken does not time itself."""
    from faster_whisper import decode_audio
    from faster_whisper.vad import get_speech_timestamps

    audio = decode_audio(file)
    end = get_speech_timestamps(audio, speech_pad_ms=0, min_silence_duration_ms=100)[-1]["end"]
    segments, _ = faster_whisper(models).transcribe(
        audio, beam_size=1, language="en", word_timestamps=True
    )
    words = [(word.word, min(word.end, end / RATE)) for part in segments for word in part.words]
    return {"end": end, "words": words}


@cache
def normaliser(english: bool) -> Any:  # noqa: ANN401
    from whisper_normalizer.basic import BasicTextNormalizer
    from whisper_normalizer.english import EnglishTextNormalizer

    return EnglishTextNormalizer() if english else BasicTextNormalizer()


def answer(models: Path, request: dict[str, str]) -> object:
    match request:
        case {"engine": engine, "file": file}:
            return transcribe(models, engine, file)
        case {"file": file}:
            return mark(models, file)
        case {"text": text, "language": language}:
            return normaliser(language == "en")(text).split()
    raise ValueError(request)


def main(arguments: list[str]) -> None:
    match arguments:
        case ["fetch", size, folder]:
            from huggingface_hub import snapshot_download

            wanted = ["*.json", "model.safetensors"]
            snapshot_download(f"openai/whisper-{size}", local_dir=folder, allow_patterns=wanted)
        case ["batched", models, file]:
            from faster_whisper import BatchedInferencePipeline

            pipeline = BatchedInferencePipeline(faster_whisper(Path(models)))
            segments, _ = pipeline.transcribe(file, beam_size=1, language="en", batch_size=8)
            print(" ".join(segment.text for segment in segments))
        case ["serve", models]:
            for line in sys.stdin:
                print(json.dumps(answer(Path(models), json.loads(line))), flush=True)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
