"""Seeded, model-written documents about a few topics, for tests and fault runs."""

import random
from typing import Any

TOPICS = {
    "energy": ["heat pump", "solar panel", "wind turbine", "battery storage", "smart grid"],
    "learning": ["neural network", "transfer learning", "speech recognition", "decision tree"],
    "farming": ["soil moisture", "crop yield", "drip irrigation", "cover crop", "pest control"],
    "security": ["access control", "intrusion detection", "smart contract", "threat model"],
}
_TITLES = ["{0} and {1}", "On {0} with {1}", "A study of {0} for {1}"]
_SENTENCES = [
    "We study the {0} in {3} field trials.",
    "The {0} depends on the {1}, which is often overlooked.",
    "Our results show that the {1} improves with the {2}.",
    "This paper compares a {0} with a {2}.",
    "In practice, the {0} was cheap and the {1} was reliable.",
]
_JAPANESE = ["音声認識", "深層学習", "機械翻訳", "画像診断", "気候変動", "地域防災"]


def english(seed: int, topic: str | None = None) -> dict[str, Any]:
    chance = random.Random(seed)
    topic = topic or chance.choice(sorted(TOPICS))
    phrases = chance.sample(TOPICS[topic], 3)
    sentences = [s.format(*phrases, chance.randint(2, 999)) for s in chance.sample(_SENTENCES, 5)]
    return {
        "title": chance.choice(_TITLES).format(*phrases).capitalize(),
        "body": " ".join(sentences),
        "topic": topic,
        "year": 2015 + seed % 8,
        "keywords": phrases[:2],
    }


def japanese(seed: int) -> dict[str, Any]:
    first, second = random.Random(seed).sample(_JAPANESE, 2)
    body = f"本研究では{first}を用いて{second}を改善する。{seed}件の事例で{first}を評価した。"
    return {"title": f"{first}による{second}", "body": body, "topic": "日本語", "year": 2020}
