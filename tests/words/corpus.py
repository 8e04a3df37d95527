"""The memory of an invented online shop, and prompts to put to it.

Model-labelled: a model wrote the entries and the prompts, and chose the entry that each prompt
should bring. It guards against regressions, and is no measure of quality on real projects.
"""

# An id, a kind, the conclusion and any details.
_ENTRIES = """
pool-dry | bug | The database connection pool runs dry during the nightly catalogue import
    | cause: each worker holds a connection while it downloads images | tried: a larger pool
money-cents | constraint | Store every amount of money as integer cents, never as a float
utc-times | constraint | The service stores timestamps in UTC and converts them in the browser
webhook-twice | bug | The payment provider delivers a webhook twice, so an order is charged again
    | change: the handler records an idempotency key first
refund-window | fact | An order can be refunded for 30 days, counted from delivery
order-numbers | decision | Order numbers come from a sequence, since support reads them aloud
order-export | task | Move the order export for accounting from CSV to Parquet
order-email | fact | The order service sends the order confirmation when the order is paid
order-archive | decision | The order service archives an order after two years
stock-race | bug | Two buyers can both reserve the last item in stock
    | cause: the service reads the count outside the transaction
migration-lock | constraint | Build an index concurrently, or the migration locks the order table
flaky-checkout | bug | The checkout browser test is flaky when the cookie banner animates
    | tried: a longer timeout
node-version | fact | The storefront build needs Node 20, because sharp has no newer binary
feature-flags | decision | Feature flags live in a YAML file that the service reads at start
canary | decision | A deploy of the service goes to one canary host for ten minutes first
log-privacy | constraint | Never write a customer's address or phone number to the service log
thumbnail-memory | bug | The thumbnail worker is killed for lack of memory on large TIFF uploads
carrier-limit | fact | The carrier's tracking API allows 60 requests a minute and then returns 429
vat-rounding | decision | Round VAT for each invoice line, not on the order total
safari-cookie | bug | Safari drops the session cookie inside the embedded payment iframe
    | cause: SameSite defaults to Lax
search-synonyms | task | Load the synonym list into the product search service without a restart
backup-restore | fact | Restoring a database backup takes about four hours
proxy-reset | bug | The service sees ECONNRESET when the load balancer closes an idle socket
price-cache | fact | The service caches a product's price for five minutes
    | observed: only purge_prices clears it sooner
staging-mail | fact | On staging the service sends all mail to a sink, and no customer gets it
queue-choice | decision | Background jobs use a Postgres queue; RabbitMQ was too much to operate
coupon-stacking | constraint | A coupon never stacks with another discount on one order
admin-sso | task | Put the admin panel behind single sign-on
sms-limit | fact | 短信验证码每个手机号每小时最多发送五条
wechat-callback | bug | 微信支付回调验签失败，原因是平台证书过期 | change: 每天自动更新证书
gbk-bill | bug | 银行对账单是 GBK 编码，直接读取会出现乱码
flash-sale | decision | 秒杀活动的库存先在 Redis 里扣减，再异步写入数据库
address-levels | constraint | 收货地址必须保存省市区三级行政区划代码
invoice-title | task | 电子发票需要支持修改抬头和税号
unpaid-timeout | fact | 用户下单后三十分钟未付款，订单自动取消
mini-program | bug | 小程序主包体积超过两兆，无法上传审核 | tried: 压缩图片
cdn-refresh | fact | 更换首页横幅图片后，必须手动刷新 CDN 缓存
points-expiry | decision | 用户的会员积分在次年年底清零
review-filter | constraint | 用户的商品评价发布前必须经过敏感词过滤
slow-report | bug | 销售报表查询很慢，因为订单表缺少联合索引
"""
ENTRIES = [row.split(" | ") for row in _ENTRIES.replace("\n    |", " |").strip().splitlines()]

ON_TOPIC = {
    "English": {
        "The import ran out of database connections again last night": "pool-dry",
        "Can I use a float for the amount?": "money-cents",
        "A customer was charged twice, look at the webhook handler": "webhook-twice",
        "Write a migration that adds an index": "migration-lock",
        "Why is the checkout test so flaky?": "flaky-checkout",
        "Upgrade the storefront to a newer Node": "node-version",
        "Thumbnails fail for large uploads": "thumbnail-memory",
        "We get 429 from the tracking API": "carrier-limit",
        "The VAT on this invoice is one cent off": "vat-rounding",
        "Safari users lose their session at payment": "safari-cookie",
        "How long does it take to restore a backup?": "backup-restore",
        "I keep seeing ECONNRESET in production": "proxy-reset",
        "Where is purge_prices called from?": "price-cache",
        "Should we move background jobs to RabbitMQ?": "queue-choice",
        "coupons?": "coupon-stacking",
        "We oversold a product yesterday": "stock-race",  # a paraphrase, which words cannot find
    },
    "Chinese": {
        "为什么收不到短信验证码": "sms-limit",
        "微信支付的回调一直报验签错误": "wechat-callback",
        "导入对账单的时候全是乱码": "gbk-bill",
        "秒杀的时候库存怎么扣减": "flash-sale",
        "给电子发票加上修改抬头的功能": "invoice-title",
        "未付款的订单多久会取消": "unpaid-timeout",
        "小程序上传失败，提示体积太大": "mini-program",
        "首页横幅换了还是显示旧图片": "cdn-refresh",
        "会员积分什么时候过期": "points-expiry",
        "帮我优化销售报表的查询": "slow-report",
    },
}

# Most share a word or two with some entry, as real prompts do.
OFF_TOPIC = {
    "English": [
        "ok, go ahead",
        "Run the tests and commit",
        "Thanks, that works",
        "Rename this variable and tidy the comments in the file",
        "Sort the imports in alphabetical order in the service module",
        "Draw a diagram of the order service for the onboarding slides",
        "Write a haiku about a customer who waits ten years for spring",
        "Explain how a browser parses HTML and builds the tree of elements",
        "Center the logo and make the font of the product title large and bold",
        "Which license should a new open source library use, and does it need a notice file?",
        "Summarize the last two paragraphs of the README in plain language",
        "Implement a linked list with a method that counts its items recursively",
    ],
    "Chinese": [
        "好的，继续",
        "运行测试然后提交",
        "今天天气怎么样",
        "把这个函数拆成两个小函数",
        "给用户写一份介绍深色主题的说明，配上几张图片",
        "解释一下快速排序的原理，并给出示例代码和需要保存的变量",
        "把按钮的颜色改成蓝色",
        "帮我把会议纪要翻译成英文，每天自动整理成一份周报的草稿",
    ],
}

# One rare word among common ones, which other entries have more of.
RARE_WORD_DECIDES = {
    "order service coupon": "coupon-stacking",
    "order service VAT": "vat-rounding",
    "order service Parquet": "order-export",
    "order service RabbitMQ": "queue-choice",
    "order service Safari": "safari-cookie",
}
