"""Marker phrases that indicate the function of a sentence."""

from collections import defaultdict


class MarkerSet:
    """Comma-separated phrases. `^` anchors one at the sentence start; `a/b` matches either word."""

    def __init__(self, phrases: str) -> None:
        self._phrases_by_first_word: dict[str, list[str]] = defaultdict(list)
        self._chinese_phrases = []
        for phrase in phrases.replace("^", "^ ").split(","):
            if not phrase.isascii():
                self._chinese_phrases.append(phrase.strip())
                continue
            for variant in _expand_alternatives(phrase):
                first_word = variant.lstrip(" ^").partition(" ")[0]
                self._phrases_by_first_word[first_word].append(variant)

    def find_offset(self, padded_text: str, words: list[str]) -> int | None:
        """Return the offset of the first marker in `padded_text`, or None if it has none.

        `padded_text` is `words` in the form ` ^ word word `.
        """
        candidates = [] if padded_text.isascii() else self._chinese_phrases.copy()
        for word in self._phrases_by_first_word.keys() & words:
            candidates += self._phrases_by_first_word[word]
        offsets = [padded_text.find(phrase) for phrase in candidates if phrase in padded_text]
        return min(offsets, default=None)


def _expand_alternatives(phrase: str) -> list[str]:
    """Expand `a/b c` to ` a c ` and ` b c `."""
    variants = [" "]
    for alternatives in phrase.split():
        variants = [f"{prefix}{word} " for prefix in variants for word in alternatives.split("/")]
    return variants


NARRATION = MarkerSet("""
    ^hmm/hmmm/ah/aha/oh/oops/okay/ok/alright/great/perfect/interesting/sorry/excellent/thanks/weird,
    ^strange/odd/huh/ugh/yes/yeah/apologies/thinking/investigating/digging/examining/still,
    ^looking/seems/maybe/perhaps/unclear/probably/possibly/apparently/presumably/traceback,
    ^reading/searching/trying/opening/inspecting the/to/for/a/through/whether,
    ^checking, must/might be somewhere, could not reproduce,
    no idea/clue, ^gave/giving up, ^now/next checking/looking/reading/running/trying,
    ^going/time/about to, ^starting by/with, ^based on, it is clear/obvious/evident,
    ^after reading/looking/checking/reviewing the/at, ^next up/step, ^step one/1 is,
    ^good catch/question/point/news, ^looks like, ^not sure, ^could/might be,
    ^here is/are, ^here's/that's, ^that explains/did, ^exit code/status,
    ^needs/requires more/further,
    ^need/want/have to find/figure/look/check/see/understand/investigate, ^thought/observation,
    ^tool call/result/output, ^as an ai, ^will look/check/investigate/try/dig, let me/us, let's,
    i'll/i'm/i'd/we'll/we're, we will, you're right/absolutely,
    i will/am/need/should/think/see/can/want/wonder,
    i notice/noticed/understand/thought/suspect/believe,
    i guess/apologize/apologise/don't/couldn't/can't/cannot/was/looked/checked/read/tried/realize,
    i do/could not, i have no, the user wants/asked/said/mentioned/requested,
    the user is/has/would, it/this/that looks/seems/smells/feels/appears/suggests,
    this/it might/could/may be, we/someone should/could/might probably/maybe/look/dig/investigate,
    at some point, which is odd/strange/weird/surprising/interesting, my next,
    my guess/theory/plan/hunch/hypothesis/mistake, npm err/warn, ^看看, ^先看, ^再看, ^看一下,
    ^下面, ^接下来看, 看一下, ^好的, ^嗯, 让我, 我来, 我先, 我将, 我会, 我需要, 我明白, 我觉得,
    我想, 我看, 我再, 我们来, 我们先, 我去, 我正在, 我检查, 我查, 我发现, 我猜, 我怀疑, 我试,
    接下来我, 看起来, 看来, 好像, 似乎, 用户想, 用户希望, ^奇怪, 很奇怪, ^不确定, ^不知道, 我不,
    没有发现, 可能是, 也许, ^正在, 还在排查, 找到了原因, 经过一番, 终于, 有待, 原来如此, ^等一下,
    刚才, 应该就在, 原因不明, 不清楚
""")
RETRY = MarkerSet("""
    attempt/try/retry 1/2/3, second/third/fourth/2nd/3rd try/attempt/time/call/run/go, this time,
    retried/reran/retrying/rerunning, re ran, tried/ran/try/run again, it again, one more time,
    once more, until it goes/works/passes/succeeds, went away/through, on its own, by itself,
    keep trying, couple of times, few/couple/several/two/three times/tries/attempts/retries, 又试,
    试了, 重试了, 第二次, 第三次, 多试, 再试, 自己好了, 又跑了, 重跑一, 重跑了, 重跑即, 再跑,
    重新跑, 再执行一次, 几次, 几遍, 再来, 过一会
""")
SUCCESS = MarkerSet("""
    is/are/was/been/now/all/it's/everything resolved/fixed/green/passing/working/solved/gone/done,
    is/are/was/been/now complete/completed/happy/fine/stable/live/merged/deployed/sorted,
    test/tests/check/checks/build/ci/suite/pipeline pass/passes/passed/succeeds/succeeded/green,
    works/worked/work now/fine/again/perfectly/great/correctly, works for/on me/my,
    it worked/works/passed/succeeded, without problems/issues/errors/incident,
    now works/pass/passes/builds/runs/compiles/loads, successfully, lgtm, all good/set,
    looks good, as expected/intended/requested, as it should,
    no further/more action/errors/failures/warnings, no longer fails/crashes/occurs/appears,
    back to normal, ready for/to review/merge/ship, ^done/success/finished/sorted/shipping/shipped,
    0/zero errors/failures/warnings/regressions, nothing broke/fails/failed,
    bug/issue/problem/error/task fixed/solved/resolved/squashed/gone/complete, 任务完成, 已上线,
    已合并, 已部署, 已发布, 已解决, 已修复, 已完成, 已通过, 均已, 已经, 搞定, 成功了, 好了,
    正常了, 解决了, 修复了, 完成了, 通过了, 一切正常, 恢复正常, 已成功, 全部通过, 可以正常,
    运行正常, 没问题了, 不再报错, 不再崩溃, 不再出现, 任务结束, 顺利完成, 符合预期,
    完毕, 已按, 没有异常
""")
# The object of these verbs is the problem or the work, and not the change that fixed it.
NO_CHANGE = MarkerSet("""
    ^fixed/resolved/solved/corrected/repaired/addressed/handled/implemented/completed/finished,
    ^merged/committed/pushed/deployed/shipped/released/rolled/closed/opened/filed/escalated/tracked,
    ^checked/looked/inspected/examined/investigated/debugged/reviewed/searched/analyzed/analysed,
    ^verified/confirmed/tested/validated/reproduced/found/noticed/observed/identified/traced,
    ^tried/attempted/waited/failed/crashed/spent/got/asked/discussed/reported/happened/occurred
""")
# These turn a declarative sentence into an instruction.
OBLIGATION = MarkerSet("""
    must/should/need/needs/require/requires/expects/takes/accepts/wants/belongs/goes/only/instead,
    use/fixes/solves/avoids/prevents/called/named/spelled/lives/helps, has/have/is/was to,
    fix/solution/workaround/cure/trick/answer is/was
""")
