package bundle

import (
	"encoding/json"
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
	m := NewMasker([]string{"HOME=/home/al", "ODD_TOKEN=of no known form"})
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
	m := NewMasker([]string{"HOME=/home/al/", "USE_TOKEN=true"})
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
	if got := NewMasker([]string{"HOME=/root"}).Text("/root/a src/root /roots"); got != "~/a src/root /roots" {
		t.Errorf("got %q", got)
	}
}

func TestMaskedJSONStaysJSON(t *testing.T) {
	m := NewMasker([]string{"HOME=/home/al"})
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
	got := NewMasker([]string{"PI_CODING_AGENT_DIR=" + dir}).Text("first of no form, second of no form, third of no form, fourth of no form, openai-completions")
	if want := strings.Repeat(masked+", ", 4) + "openai-completions"; got != want {
		t.Errorf("got %q", got)
	}
}
