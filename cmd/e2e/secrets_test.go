package e2e

import (
	"encoding/base64"
	"path/filepath"
	"strings"
	"testing"

	"pimux/cmd/internal/rig"
	"pimux/cmd/internal/scripted"
)

func TestAKeyThatAgentsAndCommandsRepeatStaysOutOfTheJournal(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	const key = "zebra-0123456789abc&key"
	p.Setenv("SERVICE_API_KEY", key)
	p.Team("t", "a", "b")
	p.Model.On("a", scripted.Steps(scripted.Bash("KEY='"+key+`' make test; pimux note add decision "Use $SERVICE_API_KEY"`), tell("lead", "I use "+key), handOver("done", "Call it with "+key)))
	p.Model.On("b", scripted.Steps(scripted.Finish("ok"), scripted.Fail(401, "bad key "+key)))
	args := rig.StartArgs("t", rig.Chain("a", "b")...)
	args["verify"] = []string{"printenv SERVICE_API_KEY; false"}
	id := p.StartWith(args).OK().Session().ID
	p.Wait(id).Exits(1, "bad key $SERVICE_API_KEY")
	wantWords(t, "the handoff", newsOf(p.WaitRequest("b", 1)), "Call it with $SERVICE_API_KEY")
	wantWords(t, "the feedback", newsOf(p.WaitRequest("b", 2)), "$SERVICE_API_KEY")
	wantWords(t, "the feed", p.Run("feed", id).OK().Stdout, "KEY='$SERVICE_API_KEY' make test", "I use $SERVICE_API_KEY")
	wantWords(t, "the notes", p.Run("note").OK().Stdout, "Use $SERVICE_API_KEY")
	for _, path := range []string{p.SessionFile(id, "journal.ndjson"), p.SessionFile(id, "state.json"), p.Project().Log()} {
		wantNoWords(t, path, p.Read(path), key)
	}
}

func TestAKeyAmongPisArgumentsIsRefused(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	term := p.Attach("--", "--api-key", "zebra")
	wantEqual(t, "the exit code", term.WaitExit(), 2)
	wantWords(t, "the refusal", term.Screen(), "--api-key", "/login")
}

func TestNoKeyOfPisOrOfAnotherShellIsStoredOrExported(t *testing.T) {
	t.Parallel()
	p := rig.New(t)
	const apiKey, first, renewed, unknown = "gateway-key-7", "login-token-1", "login-token-22", "f7Kq2Lm9Xw4Rt8Yp3Vb6"
	models, auth := filepath.Join(p.PiDir, "models.json"), filepath.Join(p.PiDir, "auth.json")
	login := func(token string) string {
		return `{"other": {"type": "oauth", "access": "` + token + `", "refresh": "r", "expires": 1}}`
	}
	p.Write(models, strings.Replace(p.Read(models), `"none"`, `"`+apiKey+`"`, 1))
	p.Write(auth, login(first))
	otherShell := p.Env
	p.Setenv("AWS_BEARER_TOKEN_BEDROCK", "bedrock-of-no-form")
	p.Setenv("GH_PAT", "pat-4-you")
	p.Setenv("REDIS_PASS", "s3cret/pw")
	keys := []string{apiKey, first, renewed, unknown, "bedrock-of-no-form", "pat-4-you", "s3cret", base64.StdEncoding.EncodeToString([]byte("pat-4-you"))}
	p.Configure("[hooks]", `finish = 'cat; echo "hook saw $GH_PAT"'`)
	p.Team("t", "a", "b")
	gate := scripted.NewGate()
	p.Model.On("a", scripted.Steps(
		scripted.Bash(`echo $AWS_BEARER_TOKEN_BEDROCK $GH_PAT $REDIS_PASS; printf %s $GH_PAT | base64`),
		scripted.Finish("I saw "+first+", "+renewed+" and s3cret%2Fpw").After(gate)))
	p.Model.On("b", scripted.Steps(scripted.Fail(401, "neither "+apiKey+" nor "+unknown+" is known")))
	id := p.Start("t", rig.Chain("a", "b")...)
	p.WaitRequest("a", 2)
	p.Write(auth, login(renewed))
	gate.Open()
	p.Wait(id).Exits(1, "neither [masked] nor [masked] is known")
	wantWords(t, "the handoff", newsOf(p.WaitRequest("b", 1)), "I saw [masked], [masked] and $REDIS_PASS")
	p.WaitFor("the hook", func() bool { return strings.Contains(p.Read(p.Project().Log()), "hook saw $GH_PAT") })

	p.Env = otherShell
	p.Write(auth, "{}")
	files := unzip(t, p.Run("export", id, "--json").OK().Get("path").Str)
	wantWords(t, "the transcript", files["a.jsonl"], `[masked] [masked] [masked]\n[masked]`)
	p.Run("export", id, "r.html").OK()
	p.Run("export", id, "r.md").OK()
	for _, path := range []string{"r.html", "r.md", p.SessionFile(id, "journal.ndjson"), p.SessionFile(id, "state.json"), p.Project().Log()} {
		files["the file "+path] = p.Read(path)
	}
	for name, text := range files {
		wantNoWords(t, name, text, keys...)
	}
}
