package secret

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func keysOf(env ...string) *Keys {
	k := NewKeys("", "")
	k.Learn(env)
	return k
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestOnlyKeysAreHidden(t *testing.T) {
	others := []string{
		"POSTGRES_PASSWORD=postgres", "KEY_FILE=/home/9999999999999999/service.json", "COMMIT=fedcba9876543210fedcba98",
		"SITE=https://example.invalid:8080/a@b", "OAUTH_TOKEN_URL=https://example.invalid/0123456789abcde", "KEYCLOAK_ID=a123456789abcdef0",
		"SONAR_PROJECT_KEY=shop-api-2024-main", "GITHUB_TOKEN=test-token", "MAX_TOKENS=100000000", "PWD=/tmp/a1b2c3d4e5f6a7b8",
		"GOOGLE_APPLICATION_CREDENTIALS=/etc/a1b2c3d4e5f6a7b8.json", "BRANCH=sk-learn-upgrade-for-models",
	}
	keys := []string{
		"A_TOKEN=0123456789abcdef", "long_key=0123456789abcdef-more", "DATABASE_URL=postgres://u:hunter@db/x?a&b", `PGPASSWORD=a "long" <phrase>`,
		"AWS_BEARER_TOKEN_BEDROCK=bedrock-of-no-form", "GH_PAT=pat-4-you", "REDIS_PASS=s3cret-pw", "ODD=ghp_" + secret,
	}
	k := keysOf(append(keys, others...)...)
	for i, entry := range append(keys, others...) {
		name, value, _ := strings.Cut(entry, "=")
		want := value
		if i < len(keys) {
			want = "$" + name
		}
		if got := k.Hide(value); got != want {
			t.Errorf("%s became %q", entry, got)
		}
	}
}

func TestThePartsOfAKeyAreHidden(t *testing.T) {
	const long = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8s9T0"
	k := keysOf("A_TOKEN="+long, "DB=postgres://u:p%40ssw0rd-x@db/x", "CONN=Server=db;Password=0ther-pw-9;User=u", "TLS_KEY=begin\n"+secret+secret+"\nend")
	for _, part := range []string{long[:25], long[13:], "p@ssw0rd-x", "p%40ssw0rd-x", "0ther-pw-9", secret + secret} {
		if got := k.Hide("(" + part + ")"); got != "([masked])" {
			t.Errorf("%s gives %s", part, got)
		}
	}
}

func TestTheKeysInPisFilesAreHidden(t *testing.T) {
	home, project := t.TempDir(), t.TempDir()
	ran := filepath.Join(home, "ran")
	for name, text := range map[string]string{
		"auth.json": "\ufeff" + `{"a": {"type": "api_key", "key": "value-01", "env": {"X_SECRET": "value-02"}},
			"b": {"type": "oauth", "access": "value-03", "refresh": "value-04", "expires": 1}, "c": {"key": "!touch ` + ran + `"}}`,
		"models.json": `{"providers": { // a 5" comment
			"c": {"baseUrl": "https://u:value-05@llm.invalid/v1", "apiKey": "value-06", "api": "openai-completions",
				"headers": {"Authorization": "Basic value-07", "X-Tenant": "a1b2c3d4e5f6a7b8", "Accept": "application/json",},
				"models": [{"id": "llama3instruct70b", "headers": {"x-api-key": "value$$08"}},]},
			"d": {"apiKey": "${ODD}"}, "e": {"apiKey": "ollama"}}}`,
		"mcp.json": `{"mcpServers": {"a": {"command": "x", "args": ["--api-key", "value-09", "--token=value-10", "server-name-2"], "env": {"GH_PAT": "value-11"}},
			"b": {"url": "https://mcp.invalid/?api_key=value-12&x=1", "oauth": {"clientSecret": "value-13"}}}}`,
		"mcp-auth.json": `{"b": {"tokens": {"access_token": "value-14", "refresh_token": "value-15", "token_type": "Bearer"}}}`,
		"settings.json": `{"httpProxy": "http://me:value-16@proxy.invalid"}`,
	} {
		write(t, filepath.Join(home, ".pi/agent", name), text)
	}
	write(t, filepath.Join(project, ".pi/mcp.json"), `{"mcpServers": {"c": {"headers": {"Authorization": "Bearer value-17-and-more"}}}}`)
	env := []string{"HOME=" + home, "ODD=value-18"}
	k := NewKeys(project, "")
	k.Learn(env)
	m := NewMasker(env, project, "")
	for value := range strings.FieldsSeq(`value-01 value-02 value-03 value-04 value-05 value-06 value-07 value$08 value-09 value-10 value-11
		value-12 value-13 value-14 value-15 value-16 value-17-and-more a1b2c3d4e5f6a7b8`) {
		if stored, exported := k.Hide(value), m.Text(value); stored != Masked || exported != Masked {
			t.Errorf("%s is stored as %s and exported as %s", value, stored, exported)
		}
	}
	const plain = " ollama openai-completions application/json llama3instruct70b server-name-2 api_key"
	if got := k.Hide("value-18" + plain); got != "$ODD"+plain {
		t.Errorf("got %q", got)
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a command in auth.json was run")
	}
}

func TestARenewedTokenAndTheOneBeforeAreHiddenAndLaterMasked(t *testing.T) {
	dir := t.TempDir()
	auth, history := filepath.Join(dir, "auth.json"), filepath.Join(dir, "state", "history")
	write(t, auth, `{"a": {"access": "token-number-1"}}`)
	k := NewKeys(dir, history)
	k.Learn([]string{"PI_CODING_AGENT_DIR=" + dir, "A_TOKEN=only-in-1-shell"})
	write(t, auth, `{"a": {"access": "token-number-22"}}`)
	k.Refresh()
	const text = "token-number-1 token-number-22 only-in-1-shell"
	if got := k.Hide(text); got != "[masked] [masked] $A_TOKEN" {
		t.Errorf("stored as %q", got)
	}
	if got := NewMasker(nil, "", history).Text(text); got != "[masked] [masked] [masked]" {
		t.Errorf("exported as %q", got)
	}
	before, _ := os.ReadFile(history)
	NewKeys(dir, history).Learn([]string{"A_TOKEN=only-in-1-shell"})
	if after, _ := os.ReadFile(history); len(after) != len(before) || strings.Contains(string(after), "token-") {
		t.Errorf("the history went from %d bytes to %q", len(before), after)
	}
}

func TestOnlyTaggedFieldsAreHidden(t *testing.T) {
	const key = "0123456789abcdef"
	type task struct {
		Text  string `is:"prose"`
		Error string `is:"error"`
		Path  string
	}
	args := struct{ Tasks []*task }{[]*task{nil, {key + " " + secret, "401 (req_a1b2c3d4e5f6a7b8): " + key + " or " + secret, key}}}
	keysOf("KEY=" + key).HideFields(&args)
	if got, want := *args.Tasks[1], (task{"$KEY " + secret, "401 (req_a1b2c3d4e5f6a7b8): $KEY or [masked]", key}); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestAWriterHidesAKeyThatComesInPieces(t *testing.T) {
	for _, before := range []string{"one\n", strings.Repeat(".", maxPending-5)} {
		var out strings.Builder
		w := keysOf("A_TOKEN=" + secret).Writer(&out)
		for _, piece := range []string{before, secret[:9], secret[9:], "\n", secret} {
			if _, err := w.Write([]byte(piece)); err != nil {
				t.Fatal(err)
			}
		}
		if err := w.Close(); err != nil || out.String() != before+"$A_TOKEN\n$A_TOKEN" {
			t.Errorf("got %q, %v", strings.TrimPrefix(out.String(), before), err)
		}
	}
}
