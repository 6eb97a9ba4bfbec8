package bundle

import (
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const (
	hexDigits = "0123456789abcdef"
	base62    = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

func madeUp(seed uint64, alphabet string, length int) string {
	random, text := rand.New(rand.NewPCG(seed, 0)), make([]byte, length)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	return string(text)
}

// Where even a short secret is known by its surroundings.
var passwordForms = strings.Split(`os.environ["WANDB_API_KEY"] = "%s"
os.environ.setdefault('HF_TOKEN', '%s')
%%env OPENAI_KEY=%s
export KAGGLE_KEY=%s && python train.py
DB_PASS=%s
user=me pass=%s
API Key: %s
AWS Secret Access Key [None]: %s
os.putenv("DB_PASSWORD", "%s")
Authorization: token %s
setenv DB_PASSWORD %s
Server=db;Pwd=%s;Port=1
AccountName=a;AccountKey=%s==;EndpointSuffix=x
api_key: str = "%s"
Client(api_key=SecretStr('%s'), retries=2)
{'Authorization': 'Token %s', 'Accept': '*/*'}
X-Api-Key: %s
Cookie: theme=dark; id=%s
password = my %s
"clientSecret": "%s",
token: %s
<password>%s</password>
<add key="Password" value="%s"/>
machine api.example.com login me password %s
  password %s
curl -s -u me:%s https://example.com
curl --user 'me:%s' https://example.com
Command '['curl', '-u', 'me:%s']' failed
Command '['tool', '--token', '%s']' failed
tool --password %s --verbose
tool --hf-token=%s
docker login -u me -p %s example.com
mysql -u root -p%s
echo %s | docker login --password-stdin
aws configure set aws_secret_access_key %s
requests.get(url, auth=("me", "%s"))
Password for 'https://example.com': %s
postgresql://me:%s@db:5432/x
https://me:p@ss/%s@mirror.test/
https://%s@example.com/team/lib.git@v3
git+https://me:%s@example.com/team/lib.git@v3.0.0
proxy = me:%s@gate.test:8080
https://mirror.test/api/repo/t/%s/main
"channel": "mirror.test/t/%s/main/noarch"
https://a.test/x?y=1&X-Amz-Signature=%s
https://a.test/x?key=%s&y=1`, "\n")

// Where it takes a long one.
var keyForms = strings.Split(`{"username":"someone","key":"%s"}
wandb login %s
!wandb login --relogin --host=https://example.com %s
wandb.login(key="%s")
login('%s')
wandb: Paste an API key from your profile and hit enter, or press ctrl+c to quit: %s
Incorrect API key provided: %s.
OPENAI_API_KEY_2=%s
openai_key = '%s'
Bearer %s
Looking in indexes: https://dl.example.com/%s/team/repo/python/simple/
https://hooks.example.com/services/T0/B0/%s`, "\n")

var blockForms = []string{
	"password:\n  %s\nuser: x", "api_key: >-\n    %s", "- name: DB_PASSWORD\n  value: %s", "tool --token \\\n  %s", "secret = \"\"\"\n%s\n\"\"\"",
	"-----BEGIN OPENSSH PRIVATE" + " KEY-----\n%s", "%s\nAb==\n-----END RSA PRIVATE" + " KEY-----",
}

// The ways in which text is wrapped on its way into a log.
var wrappings = []func(string) string{
	func(text string) string { return text },
	func(text string) string { return "\x1b[1;31m" + text + "\x1b[0m" },
	func(text string) string { return strings.ReplaceAll(text, "=", "\x1b[38;5;241m=\x1b[39m") },
	func(text string) string { return fmt.Sprintf("b%q", "done\n"+text+"\n") },
	func(text string) string {
		data, _ := json.Marshal(map[string][]string{"source": {"x\n" + text + "\n"}})
		return strings.ReplaceAll(string(data), "/", `\/`)
	},
	func(text string) string { return "next=" + url.PathEscape("\n"+text) },
	html.EscapeString,
}

func TestPlantedSecretsGoHoweverTheyAreWrapped(t *testing.T) {
	r := NewRedactor(Identity{})
	try := func(t rapid.TB, form, secret string, wraps ...func(string) string) {
		text := fmt.Sprintf(form, secret)
		for _, wrap := range wraps {
			text = wrap(text)
		}
		got := r.Redact("Epoch 1/5\n" + text + "\n\nValueError: x\n")
		if strings.Contains(got, secret[:6]) || strings.Contains(got, secret[len(secret)-6:]) || !strings.HasSuffix(got, "ValueError: x\n") {
			t.Errorf("%q became %q", text, got)
		}
	}
	var planted [][2]string
	for i, form := range passwordForms {
		planted = append(planted, [2]string{form, "hunter" + madeUp(uint64(i), hexDigits[:10], 2)})
	}
	for i, form := range slices.Concat(passwordForms, keyForms, blockForms) {
		planted = append(planted, [2]string{form, madeUp(uint64(i), hexDigits, 40)})
	}
	for i, prefix := range slices.Concat(known().SurePrefixes, known().LikelyPrefixes) {
		planted = append(planted, [2]string{"x=" + prefix + "%s", madeUp(uint64(i), base62[10:36], 34)})
	}
	for _, p := range planted {
		for _, wrap := range wrappings {
			try(t, p[0], p[1], wrap)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		secret := madeUp(rapid.Uint64().Draw(t, "seed"), rapid.SampledFrom([]string{hexDigits, base62}).Draw(t, "alphabet"), 32)
		try(t, rapid.SampledFrom(planted).Draw(t, "form")[0], secret, rapid.SliceOfN(rapid.SampledFrom(wrappings), 2, 2).Draw(t, "wraps")...)
	})
}

func TestMostKeysWithNoNameGoToo(t *testing.T) {
	r, kept := NewRedactor(Identity{}), 0
	for seed := range uint64(200) {
		key := madeUp(seed, base62+"+/", 40)
		kept += strings.Count(r.Redact("someone,"+key), key)
	}
	if kept > 10 {
		t.Errorf("kept %d of 200", kept)
	}
}

const diagnostics = `code signature: invalid
code signature in <x> '/opt/x.dylib' not valid for use in process
tiktoken: not installed
tiktoken 0.7.0 py312h1a2b3c4_0, google-auth: 2.35.0, secretstorage==3.3.3, pyserial: 3.5, libuuid=2.41=h1a2b3c4_0
git+ssh://git@example.com git+https://host:8443 lib.git@4bece0ada154b713b9f5ad4aec676a366d312822 git@example.com:team/lib.git
lib @ https://example.com icon@2x.png q@k.transpose(1, 2)
KeyError: 'HF_TOKEN'
KeyError: "Key 'model.layers.0.self_attn.q_proj.weight' is missing"
Missing key(s) in state_dict: "encoder.block.0.layer.0.SelfAttention.q.weight"
num_tokens=512 max_new_tokens: 256 MAX_TOKENS=4096 pad_token_id=50256 eos_token='</s>' unk_token="[UNK]" tokens: 123456
{'key': 'value', 'token': 'hello', 'use_auth_token': None, 'api_key': ''} key=value sorted(x, key=len)
cache_key=4bece0ada154b713 key: InceptionResNetV2Backbone
TOKENIZERS_PARALLELISM=false PWD=/tmp/x SSH_AUTH_SOCK=/tmp/agent.1 HF_TOKEN=$HF_TOKEN
model = load(name, token=token, api_key=os.environ["API_KEY"], password=getpass())
def login(token: str, password: Optional[str] = None):
if token == expected and not api_key:
    raise ValueError("A token is required: see the docs")
hf_hub_download hf_transfer-0.1.8 hf_xet-1.1.5-cp37-abi3-macosx_11_0_arm64.whl task-specific-fine-tuning-of-models
NeuralWaveLab/NeuralWaveLab-live Meta-Llama-3-8B-Instruct-Q4_K_M-GGUF AGXMetalG13XFamilyCommandBuffer MPSNDArrayMatrixMultiplicationA14
numpy/__init__.py,sha256=Zq3vT8kLm2Xw9RbY4nHc7JdF1sGp6AeU0oViK5tBxQw,22147
__ZN2at4_ops10zeros_like4callERKNS_6TensorEN3c108optionalINS5_10ScalarTypeEEE
forward pass: 0.31s, PASS: test_add, Basic authentication failed, Invalid token: expired
docker run -u 1000:1000 image:tag@sha256:4bece0ada154b713 && pip install -U https://example.com/Pillow-9.0.whl
n_token=512 TOTAL_TOKENS=99 PRIMARY_KEY=id, Unexpected token: float32
signature: (self, x: Tensor) -> Tensor, 100%|##| 5/5 [00:01<00:00], C:\new\table`

func TestDiagnosticsSurviveWhole(t *testing.T) {
	r := NewRedactor(Identity{})
	for _, wrap := range wrappings {
		for _, text := range append(strings.Split(diagnostics, "\n"), diagnostics) {
			if got := r.Redact(wrap(text)); got != wrap(text) {
				t.Fatalf("%s\nbecame\n%s", wrap(text), got)
			}
		}
	}
}

func TestOnlyTheSecretGoes(t *testing.T) {
	r := NewRedactor(Identity{})
	for _, form := range []string{
		`{"api_key": "%s", "n": 1}`, "HF_TOKEN=%s python train.py", "f(token='%s', n=1)", "GET /x?token=%s&y=1",
		"git+https://%s@example.com", `"a\nDB_PASS=%s\nb"`, "u=https%%3A%%2F%%2F%s%%40a.test",
	} {
		if got, want := r.Redact(fmt.Sprintf(form, "hunter"+"22")), fmt.Sprintf(form, removed); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestANameGoesInEverySpelling(t *testing.T) {
	for _, name := range []string{"Zo\u00eb M\u00fcller-S\u00f8by", "Zoe\u0308 Mu\u0308ller-S\u00f8by"} {
		r := NewRedactor(Identity{Names: []string{name}})
		for _, word := range []string{"Zo\u00eb", "Zoe\u0308", "ZOE", "muller", "Mueller", "Soby", `M\u00fcller`, "Mu%CC%88ller", `M\xc3\xbcller`} {
			if got := r.Redact(`by\n` + word + "_thesis"); !strings.HasSuffix(got, "<user>_thesis") {
				t.Errorf("%s gave %s", word, got)
			}
		}
	}
}

// Each of these makes a careless finder read the rest of the text again at every step.
var repetitive = []string{
	"key=", `key="`, "token ", "a://", "@", "a:b@", "hf_", "ghp_", "%25", `\`, "login ", "/t/", "-u a", "eyJ", "A1b/", "password\n",
	"-----BEGIN PRIVATE" + " KEY-----", "://a:b/@", "/Users/", "password=None ", "://hook", "echo -stdin ",
}

func BenchmarkRepetitiveText(b *testing.B) {
	r := NewRedactor(Identity{Homes: []string{"/Users/ada"}, Names: []string{"ada"}})
	for i, piece := range repetitive {
		for _, size := range []int{maxFile / 8, maxFile} {
			text := strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprint(i, "/", size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					r.Redact(text)
				}
			})
		}
	}
}

func FuzzNothingBeforeATokenHidesIt(f *testing.F) {
	for _, piece := range slices.Concat(repetitive, passwordForms) {
		f.Add(piece)
	}
	r, secret := NewRedactor(Identity{Names: []string{"Zo\u00eb"}}), madeUp(1, base62[10:36], 34)
	f.Fuzz(func(t *testing.T, before string) {
		new(sieve).file(before)
		r.Redact(before)
		if got := r.Redact(before + " hf_" + secret); strings.Contains(got, secret) {
			t.Errorf("got %q", got)
		}
	})
}
