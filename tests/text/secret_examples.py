"""Model-written examples, one a line. Secret values stand between ⟦ and ⟧."""

SECRETS = """\
my password is ⟦hunter2⟧
My password is ⟦sunshine⟧.
my password is ⟦darling⟧
my password is ⟦correct horse battery staple⟧
the wifi password's ⟦bluegiraffe⟧, don't share it
the wifi password’s ⟦Tr0ub4dor&3⟧
password for the staging db is ⟦s3cr3t!⟧ and the user is app
The password I use for GitHub is ⟦octocat99⟧
uses ⟦hunter2⟧ as his password
uses ⟦swordfish⟧ as her email password
⟦hunter2⟧ is my password
I changed my password to ⟦Winter2026!⟧
password ⟦hunter2⟧
Password: ⟦letmein⟧
**Password:** ⟦letmein1⟧
password is "⟦open the pod bay doors⟧"
passphrase: ⟦purple monkey in the dishwasher⟧
DB_PASSWORD=⟦postgres⟧
{"password": "⟦abc123⟧", "user": "bob"}
Server=db;User Id=sa;Password=⟦Pa55w0rd⟧;Encrypt=true
creds are admin/⟦hunter2⟧
user: bob, pass: ⟦qwerty⟧
my PIN is ⟦4821⟧
PIN ⟦0042⟧
⟦4821⟧ is my pin
the door code is ⟦4521⟧
your verification code is ⟦482 913⟧
recovery codes: ⟦a1b2-c3d4, e5f6-a7b8⟧
cvv ⟦123⟧
remember my Netflix password, it's ⟦Popcorn2024⟧
Remember my password for Jira. It's ⟦Blue$ky77⟧
can you save my PIN? it's ⟦4412⟧
user admin pass ⟦admin123⟧
our password changed, now it's ⟦Str1pe#99⟧
пароль от Steam, если что, ⟦Gamer2007⟧
pswd ⟦hunter22⟧
WPA key: ⟦latte2024!⟧
the combination to the safe is ⟦34-12-56⟧
the code to get into the building is ⟦4412⟧
my Heroku token is ⟦123e4567-e89b-12d3-a456-426614174000⟧
логин и пароль от админки: ⟦admin / Zx12cv34⟧
пасс от сервера ⟦Zx12cv34⟧
запомни пароль. ⟦Zx12cv34⟧
пароль к базе такой же: ⟦Buh2024!⟧
ПИН-код зарплатной карты — ⟦4412⟧
код от калитки ⟦1290⟧
креды: admin:⟦Zx12cv34⟧
password: ⟦<hunter2>⟧
my password is ⟦abc(123⟧
my password is ⟦123⟧
log in as root with the password ⟦toor⟧
the password, if you need it, is ⟦tiger123⟧
the code for the front door is ⟦8841⟧#
the answer to my security question is ⟦Rex⟧
Пароль у меня ⟦12345678⟧
код от домофона ⟦45К1234⟧
Его пароль — ⟦крокодил⟧
seed phrase: ⟦abandon ability able about above absent absorb abstract absurd abuse access acid⟧
api key = ⟦abcdef123456⟧
the API key is ⟦9f8e7d6c5b4a⟧
token: ⟦f3k9s0d8f7g6h5j4k3l2⟧
Authorization: Bearer ⟦abc123def456ghi789⟧
postgres://app:⟦s3cret⟧@db.internal:5432/app
redis://:⟦p@ssword⟧@cache
https://example.com/feed?token=⟦a1b2c3d4e5f6g7⟧&page=2
curl -u ⟦bob:hunter2⟧ https://example.com
pass\u200bword is ⟦hun\u200bter2⟧
ｐａｓｓｗｏｒｄ：⟦ｈｕｎｔｅｒ２⟧
İİ password: ⟦hunter2⟧
пароль: ⟦солнышко⟧
мой пароль от почты ⟦qwerty⟧
мой пароль ⟦солнышко⟧
Пароль от вайфая — ⟦Kotik2020⟧
пароль администратора: ⟦admin⟧
сменил пароль на ⟦Zima2026⟧
использует ⟦qwerty123⟧ в качестве пароля
пин-код ⟦1234⟧
пин от карты ⟦9911⟧
код из смс ⟦554433⟧
кодовое слово «⟦синий кит⟧»
mi contraseña es ⟦gatito⟧
mein Passwort lautet ⟦Sonne123⟧
mon mot de passe est ⟦soleil⟧
moje hasło to ⟦kotek⟧
minha senha é ⟦brasil10⟧
我的密码是⟦abc12345⟧，别告诉别人
パスワードは⟦sakura99⟧です
비밀번호는 ⟦qwer1234⟧입니다
""".splitlines()

ORDINARY = """\
Uses a password manager
Uses 1Password as his password manager
password manager is Bitwarden
password is rotated monthly
The password is stored in the team vault
my password is too weak
my password is expired
password is required
Password must be 12+ characters
password is 16 characters long
forgot his password in 2024
never shares a password with anyone
password: ********
password=${DB_PASSWORD}
password is [secret]
Owns the password reset flow v2
key is to stay calm
the key is consistency
owns the API key rotation process
the API key is in the vault
api key is OPENAI_API_KEY
prefers pinned versions
pin numpy to 1.26
pin 3.11 in CI
Wants us to pin 2025 goals
token limit is 4096
project key: PROJ-1234
idempotency key is 123e4567-e89b-12d3-a456-426614174000
deployed 3f786850e387550fdab836ed7e6dc881de23001b yesterday
see https://example.com:8443/a/b?page=2&user=bob@example.com
ssh://git@github.com:22/org/repo.git
postgres://app:${PASSWORD}@db/app
Passwords are evil
The password reset is flaky
The password is Anna's responsibility
forgot my password, it's annoying
has a password manager, it's Enpass6
Prefers a passphrase: easier to remember
Likes to pin 100 most used docs
wants to pass CS101
Поменял пароль на ноутбуке
Пароль — минимум 12 символов
Пароли — зло
Сменил пароль, это заняло 15 минут
Забыл пароль root
your code is 100% fine
Uses Enpass6 as his password manager
password: <your password>
password = getpass()
zip code is 94110
her secret is patience
likes sk-learn-compatible-estimators-everywhere
пароль хранит в менеджере
пароль хранит в Bitwarden
пароль меняет каждый месяц
забыл пароль от почты
забыл мой пароль от рабочей почты
мой пароль слишком простой
пароль от Google Drive
ключ к успеху — терпение
Verwendet einen Passwortmanager
la contraseña es muy larga
使用密码管理器
""".splitlines()
