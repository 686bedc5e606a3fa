import statistics

import pytest

import markovia
from markovia import GenerationError, OptionError


@pytest.fixture(scope="module")
def model(examples):
    return markovia.train(examples)


def test_rank_sees_the_candidates_and_the_highest_wins(model):
    seen = []

    def by_length(samples):
        seen.append(samples)
        return [len(sample.text) for sample in samples]

    outputs = model.generate_many(3, seed=1, best_of=7, rank=by_length)
    assert list(map(len, seen)) == [7, 7, 7]
    assert outputs == [max(samples, key=lambda one: len(one.text)) for samples in seen]
    assert model.generate(seed=1, best_of=7, rank=by_length) == outputs[0]
    model.generate(rank=by_length)
    assert len(seen[-1]) == 16


def test_only_accepted_outputs_are_ranked_or_given(model):
    def has_comma(sample):
        return "," in sample.text

    def evenly(samples):
        assert len(samples) == 4 and all(map(has_comma, samples))
        return [0] * 4

    assert all(map(has_comma, model.generate_many(20, accept=has_comma, distinct=True)))
    assert has_comma(model.generate(accept=has_comma, best_of=4, rank=evenly))
    assert model.reply("oven", accept=lambda one: one.keyword == "oven").keyword == "oven"
    with pytest.raises(GenerationError, match="accept refused all"):
        model.generate(accept=lambda sample: False)


def test_plain_walks_are_tried_if_no_fluent_sentence_is_accepted(model):
    sample = model.generate(seed=1, accept=lambda sample: len(sample.tokens) > 40)
    assert len(sample.tokens) > 40


def test_without_a_rank_the_best_has_few_seams(model):
    def mean_spans(**options):
        samples = model.generate_many(30, seed=1, fluent=False, min_tokens=12, **options)
        return statistics.mean(len(sample.trace().spans) for sample in samples)

    assert mean_spans(best_of=20) < 0.7 * mean_spans()


def test_any_model_can_be_ranked_by_a_function():
    model = markovia.train([[1, 2], [1, 3]], order=1)
    by_last = lambda samples: [sample.tokens[-1] for sample in samples]  # noqa: E731
    assert model.generate(seed=1, best_of=30, rank=by_last).tokens == [1, 3]
    with pytest.raises(OptionError, match="pass a rank of your own"):
        model.generate(best_of=2)


@pytest.mark.parametrize("ranks", [[1], 3, ["a", "b"], [1, float("nan")]])
def test_a_wrong_answer_from_rank_is_named(model, ranks):
    with pytest.raises(OptionError, match="give a number for each"):
        model.generate(best_of=2, rank=lambda samples: ranks)


def test_a_judge_must_be_a_function_and_its_own_errors_come_through(model):
    with pytest.raises(OptionError, match="accept must be a function"):
        model.generate(accept=True)
    with pytest.raises(ValueError, match="invalid literal"):
        model.generate(rank=lambda samples: (int(sample.text) for sample in samples))
