package script

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"pimux/sessions"
	"pimux/sessions/api"
	"pimux/sessions/roles"
	"pimux/sessions/server"
	"pimux/sessions/transcript"
	"pimux/sessions/view"
	"pimux/sessions/worktree"
	"pimux/teams"
	"pimux/teams/answer"
	"pimux/teams/catalog"
	"pimux/teams/graph"
)

// minCallTokens is what must be left of a token budget for a script to make another call.
const minCallTokens = 4096

// agent runs one ctx.agent. Its failure is a result, so that the script can handle it.
func (c calls) agent(ctx context.Context, from server.Caller, call api.ScriptCall) (api.AgentResult, error) {
	result, err := c.runAgent(ctx, from, call)
	if err != nil {
		return api.AgentResult{Error: err.Error()}, nil //nolint:nilerr // it is in the result
	}
	return result, nil
}

func (c calls) runAgent(ctx context.Context, from server.Caller, call api.ScriptCall) (none api.AgentResult, _ error) {
	schema, err := compileSchema(call.Agent.Schema)
	if err != nil {
		return none, err
	}
	base, err := c.base(ctx, from, call)
	if err != nil {
		return none, err
	}
	var sess *server.Session
	id, err := c.loop.Get(func(tx *server.Tx) (string, error) {
		sc, err := caller(tx, call)
		if err != nil {
			return "", err
		}
		sess = tx.SessionOf(sc.Agent)
		sess.Base = cmp.Or(sess.Base, base)
		return addCall(tx, sess.State, call)
	})
	if err != nil {
		return none, err
	}
	var task graph.Task
	err = c.loop.Await(ctx, func(*server.Tx) (bool, error) {
		if sess.Graph.Get(id) == nil {
			return false, errors.New(sess.Problem)
		}
		task = *sess.Graph.Get(id)
		return sess.CallEnded(id), nil
	})
	if err != nil {
		return none, err
	}
	return callResult(&task, sess.Dir(), call.Agent, schema), nil
}

// base returns the commit that a call's worktree starts from, if it wants one.
func (c calls) base(ctx context.Context, from server.Caller, call api.ScriptCall) (string, error) {
	if !call.Agent.Worktree {
		return "", nil
	}
	var root string
	var options worktree.Options
	base, err := c.loop.Get(func(tx *server.Tx) (string, error) {
		sc, err := caller(tx, call)
		if err != nil {
			return "", err
		}
		root, options = tx.Project().Root, tx.Settings().Worktree
		return sc.Session.Base, nil
	})
	if err != nil || base != "" {
		return base, err
	}
	options.Env = api.CleanEnv(from.Env)
	return worktree.Begin(ctx, root, options)
}

// addCall adds a call's task. Its id follows from what is asked, so a later start finds it again.
func addCall(tx *server.Tx, sess *sessions.State, call api.ScriptCall) (id string, err error) {
	o := call.Agent
	c, err := roles.Of(tx, sess)
	if err != nil {
		return "", err
	}
	def, err := catalog.Role(c.Root, c.Team, cmp.Or(o.Agent, o.Role, "executor"))
	if err != nil && o.Agent != "" {
		return "", err
	} else if err != nil { // a role that nothing defines is only a label
		def = teams.Member{Name: "agent", Role: o.Role, Tools: []string{"read", "grep", "find", "ls", "bash"}}
	}
	asked, err := json.Marshal(o)
	if err != nil {
		return "", err
	}
	id = fmt.Sprintf("%.40s-%.4x", def.Name, sha256.Sum256(fmt.Append(asked, call.Nth)))
	if left := sess.Rules.Budget.Tokens - sess.Usage().Tokens; sess.Rules.Budget.Tokens > 0 && left < minCallTokens && sess.Graph.Get(id) == nil {
		return "", fmt.Errorf("the token budget is used up: %d are left", max(left, 0))
	}
	if teams.InheritsModel(o.Model) {
		def.Model = ""
		o.Model = ""
	}
	def = c.WithModel(def, sess)
	def.Name, def.DisplayName, def.Model = id, sessions.Clip(sessions.OneLine(o.Description), 60), cmp.Or(c.Forced, o.Model, def.Model)
	def.Prompt, def.CanRequestRevisions = cmp.Or(o.SystemPrompt, def.Prompt), false
	if o.MaxTurns > 0 {
		def.MaxTurns = o.MaxTurns + max(o.GraceTurns, 1)
	}
	if o.DisableTools {
		def.Tools = []string{}
	}
	return id, sess.Call(sessions.Member{Member: def, Shared: !o.Worktree}, callPrompt(c.Root, o), tx.Now)
}

func callPrompt(root string, o api.AgentOptions) string {
	if strings.TrimSpace(o.Prompt) == "" {
		return ""
	}
	parts := []string{o.Prompt}
	if len(o.Inputs) > 0 {
		parts = append(parts, "Read these first:\n- "+strings.Join(o.Inputs, "\n- "))
	}
	if len(o.Skill) > 0 {
		parts = append(parts, catalog.SkillIndex(catalog.Skills(root), o.Skill))
	}
	switch {
	case o.Review:
		parts = append(parts, answer.ReviewFormat)
	case len(o.Schema) > 0:
		parts = append(parts, "A program reads your answer. The handoff of team_finish must be JSON alone that fits this schema:\n"+string(o.Schema))
	default:
		parts = append(parts, "A program reads your answer. Put the whole of it, and nothing else, in the handoff of team_finish.")
	}
	return strings.Join(parts, "\n\n")
}

func compileSchema(raw json.RawMessage) (*jsonschema.Resolved, error) {
	if len(raw) == 0 {
		return nil, nil
	}
	var schema jsonschema.Schema
	if err := json.Unmarshal(raw, &schema); err != nil {
		return nil, fmt.Errorf("the schema is not JSON Schema: %w", err)
	}
	return schema.Resolve(nil)
}

func callResult(t *graph.Task, dir string, o api.AgentOptions, schema *jsonschema.Resolved) api.AgentResult {
	session := view.Session{Dir: dir}
	totals, _ := new(transcript.Tally).Sum(session.Transcript(t.Member)) // a call that never started has no transcript
	result := api.AgentResult{
		OK: t.Status.Finished(), Text: sessions.Artifact(t), DurationMs: t.Elapsed(time.Now()).Milliseconds(),
		Usage: api.AgentUsage{Input: totals.Input, Output: totals.Output, Cost: totals.Cost, Turns: totals.Turns},
	}
	if !result.OK {
		result.Error = t.Error
		return result
	}
	result.ArtifactPath, result.Structured = filepath.Join(dir, sessions.ArtifactsDir, t.Output), findJSON(result.Text)
	if o.Review {
		result.Text = strings.TrimSpace(t.Summary + "\n" + t.Handoff)
		if verdict, err := answer.ParseReview(result.Text); err == nil {
			result.Verdict = string(verdict)
		}
	}
	if schema == nil {
		return result
	}
	var value any
	err := json.Unmarshal(result.Structured, &value)
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		result.OK, result.Error = false, "the answer does not fit the schema: "+err.Error()
	}
	return result
}

// maxJSONStarts bounds the places at which findJSON tries.
const maxJSONStarts = 50

// findJSON returns the text if it is JSON, else the first object or list in it, a fenced one first.
func findJSON(text string) json.RawMessage {
	if json.Valid([]byte(text)) {
		return json.RawMessage(text)
	}
	if _, fenced, ok := strings.Cut(text, "```json"); ok {
		text = fenced
	}
	for range maxJSONStarts {
		start := strings.IndexAny(text, "{[")
		if start < 0 {
			break
		}
		var value json.RawMessage
		if json.NewDecoder(strings.NewReader(text[start:])).Decode(&value) == nil {
			return value
		}
		text = text[start+1:]
	}
	return nil
}
