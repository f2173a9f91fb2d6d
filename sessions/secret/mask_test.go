package secret

import (
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// Each @ stands for the secret part, so that no scanner takes this file for a leak.
var leaks = []string{
	"key sk-ant-@ here", "x\nsk-proj-@", "\x1b[1msk-@", "ghp_@", "xoxb-@", "AIza@@", "eyJ@.@.@",
	"Authorization: Basic @", `curl -H "authorization: token @" x`, `{"Authorization": "@"}`, "Bearer @", "Cookie: a=1; b=@",
	"postgres://me:@\x40host/db", "DB_PASSWORD=@", "export AWS_SECRET_ACCESS_KEY='@'", `{"apiKey": "a \" @"}`, "x-api-key: @", "run --token @",
	"-----BEGIN RSA PRIVATE KEY-----\n@\n@\n-----END RSA PRIVATE KEY-----", "-----BEGIN PRIVATE KEY-----\n@\n@",
}

const secret = "Zq8Zq8Zq8Zq8Zq8Zq8Zq8"

func leak(form string) string {
	if strings.HasPrefix(form, "postgres") {
		return strings.Replace(form, "@", secret, 1)
	}
	return strings.ReplaceAll(form, "@", secret)
}

func TestSecretsAreMaskedAtAnyDepthOfJSON(t *testing.T) {
	m := NewMasker([]string{"HOME=/home/al", "ODD_TOKEN=of no known form"}, "", "")
	for _, form := range append(leaks, "it is of no known form", "cd /home/al/src") {
		text := leak(form)
		for depth := range 4 {
			got := m.Text(text)
			if depth > 0 {
				got = string(m.JSON([]byte(text)))
			}
			if strings.Contains(got, "Zq8") || strings.Contains(got, "known form") || strings.Contains(got, "/home/al") {
				t.Errorf("%q at depth %d gives %s", form, depth, got)
			}
			for inner, left := got, depth; left > 0; left-- {
				var v struct{ Text string }
				if err := json.Unmarshal([]byte(inner), &v); err != nil {
					t.Errorf("%q at depth %d broke the JSON: %s", form, depth, got)
				}
				inner = v.Text
			}
			text = string(encode(map[string]string{"text": text}))
		}
	}
}

func TestMasking(t *testing.T) {
	m := NewMasker([]string{"HOME=/home/al/", "USE_TOKEN=true"}, "", "")
	for text, want := range map[string]string{
		`{"a":"\u0073k-` + secret + `","b":"\/home\/al\/x"}`: `{"a":"[masked]","b":"~/x"}`,
		`{"password" : "abc","n":1.10,"c":"\u00e9"}`:         `{"password" : "[masked]","n":1.10,"c":"\u00e9"}`,
		`{"torn":"x\nsk-` + secret:                           `{"torn":"x\n[masked]`,
		`{"tokens":123456789,"totalTokens":"1234567"}`:       "",
		"/home/alice has a task-of-some-considerable-length": "",
		"it is true that the token: a word; token == other":  "",
	} {
		if want == "" {
			want = text
		}
		if got := string(m.JSON([]byte(text))); got != want {
			t.Errorf("%s gives %s, want %s", text, got, want)
		}
	}
	if got := NewMasker([]string{"HOME=/root"}, "", "").Text("/root/a src/root /roots"); got != "~/a src/root /roots" {
		t.Errorf("got %q", got)
	}
}

func TestMaskedJSONStaysJSON(t *testing.T) {
	m := NewMasker([]string{"HOME=/home/al"}, "", "")
	piece := rapid.SampledFrom(append([]string{`"`, `\`, `\n`, "\n", ":", " ", "token", "/home/al", "é"}, leaks...))
	rapid.Check(t, func(t *rapid.T) {
		text := leak(strings.Join(rapid.SliceOfN(piece, 0, 8).Draw(t, "pieces"), ""))
		if got := m.JSON(encode(map[string]any{text: []string{text}, "b": text})); !json.Valid(got) {
			t.Fatalf("%q gives %s", text, got)
		}
	})
}

func TestTheKeysThatPiStoresAreMasked(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{
		"auth.json":   `{"a": {"type": "api_key", "key": "first of no form"}, "b": {"access": "second of no form", "refresh": "third of no form"}}`,
		"models.json": `{"providers": {"c": {"api": "openai-completions", "apiKey": "fourth of no form"}}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	got := NewMasker([]string{"PI_CODING_AGENT_DIR=" + dir}, "", "").Text("first of no form, second of no form, third of no form, fourth of no form, openai-completions")
	if want := strings.Repeat(Masked+", ", 4) + "openai-completions"; got != want {
		t.Errorf("got %q", got)
	}
}

func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

func TestAValueIsMaskedByItsNameOrItsVariable(t *testing.T) {
	for _, entry := range []string{
		"AWS_BEARER_TOKEN_BEDROCK=bedrock-of-no-form", "GH_PAT=plainwords", "REDIS_PASS=hunter2", "MYSQL_PWD=hunter2", "PGPASSWORD=postgres",
		"API_KEY_2=plainwords", "STRIPE_KEY=a1b2c3d4e5f6a7b8c9", "npm_config__authToken=plainwords", "AWS_SECRET_ACCESS_KEY=/Kq7" + strings.Repeat("Zq8x", 9),
		"ALERT_WEBHOOK_URL=https://chat.invalid/a1b2c3d4e5f6a7b8c9",
	} {
		name, value, _ := strings.Cut(entry, "=")
		if got := NewMasker([]string{entry}, "", "").Text("it is " + value + "."); got != "it is [masked]." {
			t.Errorf("with %s set: %s", name, got)
		}
		if got := NewMasker(nil, "", "").Text("A=1\n" + entry + "\nB=2"); got != "A=1\n"+name+"=[masked]\nB=2" {
			t.Errorf("without %s set: %s", name, got)
		}
	}
	for _, text := range []string{
		"--- PASS: TestSomething (0.1s)", "PWD=/srv/shop/api", "PATH=/usr/local/bin:/bin", "tokenCount = countTokens(x)", "key: somebody",
		"TOKEN_FILE=/run/token.txt", "commit 0b244d6a1b2c3d4e5f6a7b8c90b244d6a1b2c3d4", "100% of a && b; c\\d", "ServeHTTPRequestWithContext",
	} {
		if got := NewMasker(nil, "", "").Text(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAKeyIsMaskedInAnyEncoding(t *testing.T) {
	const key = `Zq8 "é😀"/\&<?>+~~~%41 Zq8`
	m := NewMasker([]string{"DB_PASSWORD=" + key}, "", "")
	std := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	quoted := string(encode(key))
	wrapped := std(strings.Repeat("x", 50) + key + strings.Repeat("y", 20))
	for _, encoded := range []string{
		quoted[1 : len(quoted)-1], `Zq8 \"\u00e9\ud83d\ude00\"\/\\&<?>+~~~%41 Zq8`,
		url.QueryEscape(key), url.PathEscape(key), url.PathEscape(url.PathEscape(key)), html.EscapeString(key),
		std(key), std("u:" + key), std("usr:" + key + "\n"), base64.RawURLEncoding.EncodeToString([]byte(key)), "/v1/x" + std(key),
		std(std(key)), std(quoted), url.QueryEscape(std(key)), wrapped[:76] + "\n" + wrapped[76:], std("ghp_" + secret),
	} {
		if got := m.Text("see " + encoded + " here"); got != "see [masked] here" {
			t.Errorf("%s gives %s", encoded, got)
		}
		if got := string(m.JSON(encode([]string{encoded}))); got != `["[masked]"]` {
			t.Errorf("%s in JSON gives %s", encoded, got)
		}
	}
}

func TestALongLineOfNamesDoesNotHideTheKeyAtItsEnd(t *testing.T) {
	got := NewMasker(nil, "", "").Text(strings.Repeat("key=", 100_000) + "&token=plainwords")
	if !strings.HasSuffix(got, "&token=[masked]") {
		t.Errorf("it ends with %q", got[len(got)-40:])
	}
}

func BenchmarkMaskingCode(b *testing.B) {
	code, err := os.ReadFile("sources.go")
	if err != nil {
		b.Fatal(err)
	}
	line := encode(map[string]string{"text": string(code)})
	m := NewMasker([]string{"HOME=/home/al", "A_TOKEN=" + secret}, "", "")
	b.SetBytes(int64(len(line)))
	for b.Loop() {
		m.JSON(line)
	}
}
