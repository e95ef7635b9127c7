"""A Chinese-English glossary of programming words, so that queries match across the languages."""

# Each entry is `word,word=english+english`. Words with nothing after `=` are stop words.
_ENTRIES = """
的,了,是,在,和,与,或,把,被,给,让,要,会,能,就,都,也,还,又=
再,很,太,不,没,有,我,你,他,她,它,们,这,那,个,些,吗,呢,吧,啊=
里,上,下,中,时,后,前,到,从,对,为,用,成,着,过,得,地,并,而,但=
才,只,等,请,先,好,去,来,做,各,每,按,当,将,已,于,以,之,其,所,可=
一个,一下,一份,一些,一批,一直,一样,几个,这个,那个,我们,帮我=
帮忙,可以,需要,应该,必须,不要,不能,不会,没有,已经,现在,然后=
但是,因为,所以,如果,时候,之后,之前,以后,里面,上面,直接,使用=
怎么,什么,为什么,如何,谢谢,你好,好的,可能,还是,就是,或者,以及=
所有,全部,全是,其他,自己,一起,只有,只能,这样,明明,完全=
同一个,进行,通过,一次,总是,导致,出现,而且,否则,不是,即可,其实= 文件=file 文件名=filename+name
文件夹,目录=directory 路径=path 脚本=script 代码=code 源码,源代码=source 项目,工程=project
程序=program 函数=function 方法=method 类=class 对象=object 变量=variable 常量=constant
参数=argument 选项=option 属性=attribute 模块=module 包,软件包=package 库=library 依赖=dependency
插件=plugin 版本=version 环境=environment 虚拟环境=venv 环境变量=environment+variable
配置=configuration 设置=setting 默认=default 命令=command 命令行=command+line 终端=terminal
安装,装=install 卸载=uninstall 升级=upgrade 降级=downgrade 更新=update 迁移=migration
部署,上线=deploy 发布=release 打包=package 构建=build 编译,编译器=compile 交叉编译=cross+compile
链接=link 软链接,符号链接=symlink 头文件=header 静态=static 动态=dynamic
动态库,共享库=shared+library 运行,跑=run 执行=execute 启动=start 重启=restart 停止=stop 退出=exit
退出码=exit+code 继续=continue 导入=import 导出=export 读,读取=read 写,写入=write 打开=open
关闭=close 保存,存,另存=save 加载=load 解析=parse 生成=generate 创建,新建,建=create
删除,删掉,删,移除,去掉=remove 修改,改,改成,改动=change 添加,加,加上,增加,新增=add 替换,换成=replace
复制,拷贝=copy 移动=move 重命名,改名=rename 转换,转成,转=convert 合并=merge 拆分,分割=split
排序=sort 过滤,筛选=filter 查询=query 搜索,查找=search 匹配=match 比较=compare 统计,汇总=count
计算=calculate 遍历,迭代=iterate+loop 循环=loop 递归=recursion 调用=call 返回=return 输出=output
输入=input 打印=print 显示=display 检查=check 校验,验证=validate 测试=test 单元测试=unit+test
调试=debug 日志=log 错误,报错=error 异常=exception 失败=fail 警告=warning 崩溃=crash 修复=fix
问题=problem 结果=result 找不到=missing+found 缺少,缺失=missing 丢失,丢掉,丢=lost 不存在=exist
无法=unable 无效=invalid 冲突=conflict 覆盖=overwrite 超时=timeout 重试=retry 卡住,卡死,挂起=hang
阻塞=block 等待=wait 慢=slow 性能=performance 内存=memory 泄漏,泄露=leak 溢出=overflow 磁盘=disk
空间=space 缓存=cache 缓冲,缓冲区=buffer 限制,上限=limit 大小=size 长度=length 截断=truncate
过期=expire 生效=effect 线程,多线程=thread 进程=process 多进程=multiprocessing 子进程=subprocess
并发,并行,同时=parallel 异步,协程=async 同步=sync 锁,加锁,锁表=lock 死锁=deadlock 队列=queue
回调=callback 闭包=closure 事件=event 信号=signal 定时任务=cron 后台=background 编码=encoding
解码=decode 乱码=garbled+encoding 字符集=charset+encoding 字符=character 字符串=string 字节=byte
二进制=binary 中文,汉字=chinese 英文=english 日文,日语=japanese 表情=emoji 转义=escape 引号=quote
单引号=single+quote 双引号=double+quote 空格=space 制表符=tab 缩进=indent 换行,换行符=newline
行尾=line+ending 空行=blank+line 逗号=comma 分号=semicolon 冒号=colon 斜杠=slash 反斜杠=backslash
分隔符=delimiter 大小写=case+sensitive 正则,正则表达式=regex 通配符=glob 扩展名,后缀=extension
前缀=prefix 数字=number 整数=integer 浮点,浮点数=float 小数=decimal 精度=precision 四舍五入=round
金额=money+amount 前导零=leading+zero 零=zero 布尔=boolean 数组=array 列表=list 字典=dict 元组=tuple
集合=set 切片=slice 结构体=struct 枚举=enum 指针=pointer 空指针=null+pointer 引用=reference
借用=borrow 所有权=ownership 生命周期=lifetime 泛型=generic 类型=type 注解=annotation
装饰器=decorator 接口=interface 继承=inherit 反射=reflection 全局=global 作用域=scope 可变=mutable
不可变=immutable 初始化=initialize 声明=declare 定义=define 序列化=serialize 反序列化=deserialize
格式,格式化=format 模板=template 语法=syntax 注释=comment 文档=document 元素=element 日期=date
时间=time 时区=timezone 时间戳=timestamp 毫秒=millisecond 秒=second 月,月份=month 年,年份=year
夏令时=dst 数据=data 数据库=database 表,建表=table 字段=field+column 列,列名=column 行=row
索引=index 主键=primary+key 外键=foreign+key 键=key 值=value 唯一=unique 约束=constraint
级联=cascade 事务=transaction 回滚=rollback 插入=insert 批量=batch 分页=pagination
自增=increment+sequence 序列=sequence 空值=null 空,为空=empty 重复=duplicate 去重=distinct+duplicate
分组=group 备份=backup 恢复=restore 连接=connect 连接池=connection+pool 端口=port 占用=already+use
地址=address 网络=network 代理=proxy 域名=domain 证书=certificate 自签名=self+signed 签名=signature
加密=encrypt 解密=decrypt 哈希=hash 校验和=checksum 密钥,私钥=key 密码=password 令牌=token
权限=permission 拒绝=denied 认证=authentication 授权=grant 登录=login 用户=user 账号=account
角色=role 身份=identity 跨域=cors 请求=request 响应=response 请求头=header 重定向=redirect
路由=route 上传=upload 下载=download 服务=service 服务器=server 客户端=client 浏览器=browser
前端=frontend 后端=backend 页面=page 组件=component 按钮=button 样式=style 渲染=render 表单=form
离线,内网,断网,外网,联网=offline 本地=local 本机=localhost 远程,远端=remote 主机,宿主机=host
机器,电脑=machine 系统=system 容器=container 镜像=image 挂载=mount 卷,数据卷=volume 集群=cluster
节点=node 副本=replica 命名空间=namespace 探针=probe 架构=architecture 平台=platform 苹果=apple+mac
记事本=notepad+windows 编辑器=editor 流水线=pipeline+ci 持续集成=ci 管道=pipe 仓库=repository
分支=branch 提交=commit 推送=push 拉取=pull 克隆=clone 变基=rebase 暂存=stash 标签=tag 历史=history
子模块=submodule 忽略=ignore 跟踪=track 切换=switch 撤销=undo 压缩=compress 解压=extract+unzip
压缩包=archive+zip 归档=archive 图片=image 视频=video 表格=spreadsheet 相对=relative 绝对=absolute
嵌套=nested 顺序=order 随机=random 自动=automatic 手动=manual 交互=interactive 旧,老=old 新=new
最新=latest 兼容=compatible 支持=support 废弃,弃用=deprecated 临时=temporary 共享=share 单个=single
多个=multiple 第一=first 最后=last 开头=start 末尾,结尾=end 内容=content 名字,名称,命名=name
状态=status 任务=task 工具=tool 步骤=step 客户=customer 订单=order 同事=colleague
解释,讲讲,介绍,说明=explain 翻译=translate 实现=implement 重构=refactor 处理=handle
看,看看,查看=look
"""

_TRANSLATIONS = {
    word: english.replace("+", " ")
    for words, english in (entry.split("=") for entry in _ENTRIES.split())
    for word in words.split(",")
}
_MAX_WORD_LENGTH = max(map(len, _TRANSLATIONS))


def translate_ideographs(text: str) -> list[str]:
    """Translate `text` to English words. Parts not in the glossary become character bigrams."""
    words: list[str] = []
    untranslated = ""
    offset = 0
    while offset < len(text):
        if word := _find_longest_word(text, offset):
            words += _build_character_bigrams(untranslated) + _TRANSLATIONS[word].split()
            untranslated = ""
            offset += len(word)
        else:
            untranslated += text[offset]
            offset += 1
    return words + _build_character_bigrams(untranslated)


def _find_longest_word(text: str, offset: int) -> str | None:
    for length in range(_MAX_WORD_LENGTH, 0, -1):
        word = text[offset : offset + length]
        if word in _TRANSLATIONS:
            return word
    return None


def _build_character_bigrams(text: str) -> list[str]:
    return [text[offset : offset + 2] for offset in range(len(text) - 1)]
