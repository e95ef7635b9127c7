"""Words that are not specific to any problem. Every other word counts as specific."""

from evox_git.gates.words import parse_word_set

FUNCTION_WORDS = parse_word_set("""
    a about above across after again against all almost along already also always am an and
    another any anything are around as at away back be because been before being below between
    both but by can could did do does doing don done down during each either else enough etc
    even ever every everything everywhere few first for from further get gets getting go goes
    going got had has have having here how however i if in instead into is it its itself just
    last later least less let like likely ll little lot many may maybe me might more most much
    must my need needed needs never next no none nor not nothing now of off often on once one
    ones only onto or other others otherwise our out over own per perhaps please possible
    probably quite rather re really s same several shall should simply so some somehow someone
    something sometimes somewhere soon still such t than that the their them then there these
    they thing this those though through to too twice two three under until up upon us usually
    ve very via was way we well were what whatever when whenever where wherever whether which
    whichever while who why will with within without would yet yes you your yourself
""")
GENERAL_WORDS = parse_word_set("""
    choose come back happen appear seem become bring let say tell show feel notice realise
    realize reduce minimise minimize enhance strengthen address tackle eliminate rule cover
    anticipate upstream require wiki harden finish docs communicate stakeholder collaborate
    discuss align coordinate share ensure focus prioritise prioritize used uses using action add
    adjust advice ahead answer api app application apply approach area argument arg ask assume
    assumption attempt attention avoid aware bad behavior behaviour bit break broken bug build
    call case cause change check class clean clear code codebase colleague command common
    compatible complete component concurrency condition config configuration configure confirm
    consult context corner current data date deal debug dependency deploy deployment design
    detail different doc documentation early easy edge efficient end environment error exception
    exist expect expert fail failure fast faster figure file find fine fix follow format
    function future general give google green guide guideline handle handler hard help hope idea
    implement implementation improve improvement incorrect information input inspect install
    internet issue item job keep know latest learn line log logic look maintain make manage
    management manual match matter memory message method mind mistake modify module monitor move
    network new note occur official ok okay old online operation optimise optimize option order
    output package parameter param part pass path pattern pay people performance permission
    persist place plan point potential practice prevent problem proceed process production
    program project put quality read reason recent refactor refer related remember repair repeat
    request requirement rerun resolve resource response restart result retry review rewrite root
    run safe search second security see service set setting setup simple situation slow small
    solution solve source stack standard start state step strategy stuff succeed success support
    sure system take task team test think time tool trace troubleshoot try turn type understand
    update upgrade usage use user valid validate validation value verify version wait want
    warning watch work workaround write wrong third anyway alternative moment minute luck
    eventually flaky transient edit tweak rest hand side experience sense trial touch
    administrator admin contact reach overflow forum senior engineer developer platform owner
    maintainer vendor person guy channel ticket tune experiment play dig revisit rethink redo
    redesign simplify restructure depend vary coverage unit regular regularly frequently
    periodically consistent consistently principle convention recommendation instruction
    tutorial readme faq community resolution mitigate prefer pick select provide supply adopt
    stick stay sort tidy cleanup patch machine computer software library framework feature
    structure architecture scenario behave intended desired actual real main underlying
    offending faulty problematic failing wrongly missing available important essential critical
    day today tomorrow yesterday week patience patient example sample text stop eye measure open
    reply report
""")
# Conversational words, which make up most of a sentence without content.
CONVERSATIONAL_WORDS = parse_word_set("""
    able accomplish achieve actually afternoon afterwards ago agree amazing anybody anymore anyone
    apparently applicable basically believe big bother busy certain certainly chance clue
    confident confusion course crazy culprit decide definitely describe difficult discover doubt
    earlier effort entirely everyone exactly excellent explain explanation fact fair familiar
    finally forget fortunately friend fun glad great guess habit happy hear honestly hopefully
    huge imagine impossible indeed interesting kind lesson life lucky mean meet mention mess mood
    morning mostly mystery nice night nobody normal normally obvious obviously opinion overall
    pain perfect plenty pretty progress question ready remain rid rush satisfied seriously shot
    smooth smoothly sorry sound speak stability steer story straightforward strange struggle
    suggest suggestion suppose surprise talk teammate thanks thought tip tonight totally tricky
    trouble unexpected unfortunately unknown unsure useful weird whole wish wonder worry worth
""")
# Words that replace the missing detail: "the right value" does not say which value.
HEDGES = parse_word_set("""
    accordingly adequate appropriate appropriately best better careful carefully cautious caution
    correct corrected correctly diligent double good gracefully mindful necessary needed proper
    properly reasonable relevant right robust sensible sufficient suitable thorough thoroughly
    usual various whatever somehow something acceptable cleaner maintainable readable scalable
    efficiently wisely smarter sane nicely defensively reliable optimal ideal clearer simpler
    official sense responsibly sensibly industry judgement judgment
""")
# Verbs that ask for analysis instead of a change.
ANALYSIS_VERBS = parse_word_set("""
    analyse analyze be check consider consult debug ensure examine explore improve inspect
    investigate look make optimise optimize pay refactor remember review study take think try
    understand verify watch
""")
# Verbs that refer the reader elsewhere for the fix.
REFERRAL_VERBS = parse_word_set("see refer consult contact google escalate 详见 参见 请教")

CHINESE_HEDGES = parse_word_set("""
    仔细 认真 注意 小心 谨慎 正确 合适 适当 合理 相应 相关 必要 酌情 最佳实践 确保 妥善 尽量
    根据情况 视情况 实际情况 健壮 规范 可读性 可维护 充分
""")
CHINESE_GENERAL_WORDS = parse_word_set("""
    两次 第 次 又 遇到 资料 思考 思路 学习 经验 总结 沟通 查 想 单元 增加 添加 完善 咨询 同事
    相关人员 负责人 提示 要求 结果 操作 步骤 功能 项目 细心 耐心 一点 及时 定期 养成 检查 排查
    查看 查阅 阅读 参考 确认 保证 处理 解决 修复 修正 修改 调整 优化 改进 改善 分析 定位 调试
    考虑 避免 遵循 按照 根据 使用 进行 执行 运行 安装 更新 升级 配置 设置 重试 重启 重新 尝试
    等待 稍后 联系 搜索 提高 提升 加强 保持 做好 编写 测试 验证 代码 程序 问题 错误 报错 异常
    原因 根本 情况 边界 各种 文档 官方 日志 参数 版本 依赖 环境 性能 逻辑 系统 服务 文件 命令
    方法 方式 方案 内容 信息 数据 质量 规范 习惯 细节 网络 权限 管理员 即可 就行 就好 可以 需要
    应该 是否 一下 一次 一遍 几次 所有 全部 然后 之后 以后 下次 时候 这个 那个 一些 其他 已经
    没有 如果 直到 成功 失败 正常 再次 具体 有关 类似 出现 发生 最新 良好 同上 见上 的 了 和 与
    或 并 把 将 再 就 都 要 请 多 好 在 是 有 对 后 前 时 中 上 下 用 试 改 换 写 看 做 个 些 更
    观察 一段 时间 省略 此处 上线 刚才 判断 监控 稳定性 稳定 效率 安全性 可靠性 体验 意识 管理 流程
    团队 工作 事情 东西 地方 办法 做法 上述 应当 一定 务必 可能 大概 现在 目前 暂时 继续 看看
    多加 留意 关注 重视 防止 减少 合作 研究 了解 理解 清楚 明白 知道 觉得 感觉
    不 别 无 地 得 等 它 这 那 吧 行 先 来 去
""")

# Broad technical areas. Each counts as half a specific word: "check the cache" says little.
TOPICS = parse_word_set("""
    access architecture async auth authentication authorization backend backup branch browser cache
    caching client cloud cluster compatibility connection container cpu credential database
    disk encoding endpoint frontend infrastructure integration interface leak load migration
    model null pipeline query race release rendering repo repository schema script server storage
    syntax thread threading timeout timezone timing traffic ui variable workflow workload zone
""")
