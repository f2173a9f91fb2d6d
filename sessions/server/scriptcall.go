package server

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
	"pimux/sessions/transcript"
	"pimux/sessions/worktree"
	"pimux/teams"
	"pimux/teams/answer"
	"pimux/teams/catalog"
	"pimux/teams/graph"
)

// minCallTokens is what must be left of a token budget for a script to make another call.
const minCallTokens = 4096

// scriptAgent runs one ctx.agent. Its failure is a result, so that the script can handle it.
func (s *Server) scriptAgent(ctx context.Context, from caller, call api.ScriptCall) (api.AgentResult, error) {
	failed := func(err error) (api.AgentResult, error) { return api.AgentResult{Error: err.Error()}, nil }
	schema, err := compileSchema(call.Agent.Schema)
	if err != nil {
		return failed(err)
	}
	base, err := s.scriptBase(ctx, from, call)
	if err != nil {
		return failed(err)
	}
	var sess *session
	var task graph.Task
	var dir string
	err = s.do(func() error {
		r, err := s.runner(call.Token)
		if err != nil {
			return err
		}
		sess, dir = r.sess, r.sess.journal.Dir()
		sess.Base = cmp.Or(sess.Base, base)
		if task.ID, err = r.call(call); err != nil {
			return err
		}
		return s.commit(sess)
	})
	if err == nil {
		err = s.await(ctx, func() (bool, error) {
			if sess.Graph.Get(task.ID) == nil {
				return false, errors.New(sess.problem)
			}
			task = *sess.Graph.Get(task.ID)
			return sess.CallEnded(task.ID), nil
		})
	}
	if err != nil {
		return failed(err)
	}
	return callResult(&task, dir, call.Agent, schema), nil
}

// scriptBase returns the commit that a call's worktree starts from, if it is the first to want one.
func (s *Server) scriptBase(ctx context.Context, from caller, call api.ScriptCall) (base string, err error) {
	if !call.Agent.Worktree {
		return "", nil
	}
	var options worktree.Options
	err = s.do(func() error {
		r, err := s.runner(call.Token)
		if err == nil {
			base, options = r.sess.Base, s.settings.Worktree
		}
		return err
	})
	if options.Env = api.CleanEnv(from.Env); err == nil && base == "" {
		return worktree.Begin(ctx, s.project.Root, options)
	}
	return base, err
}

// call adds a call's task. Its id follows from what is asked, so a later start finds it again.
func (r *runner) call(call api.ScriptCall) (id string, err error) {
	o, sess := call.Agent, r.sess
	c, err := r.server.recast(sess)
	if err != nil {
		return "", err
	}
	def, err := catalog.Role(c.root, c.team, cmp.Or(o.Agent, o.Role, "executor"))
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
	def = c.withModel(def, sess.State)
	def.Name, def.DisplayName, def.Model = id, sessions.Clip(sessions.OneLine(o.Description), 60), cmp.Or(c.forced, o.Model, def.Model)
	def.Prompt, def.CanRequestRevisions = cmp.Or(o.SystemPrompt, def.Prompt), false
	if o.MaxTurns > 0 {
		def.MaxTurns = o.MaxTurns + max(o.GraceTurns, 1)
	}
	if o.DisableTools {
		def.Tools = []string{}
	}
	return id, sess.Call(sessions.Member{Member: def, Shared: !o.Worktree}, callPrompt(c.root, o), time.Now())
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
	view := sessions.View{Dir: dir}
	totals, _ := new(transcript.Tally).Sum(view.Transcript(t.Member)) // a call that never started has no transcript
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

func (s *Server) scriptReplies(ctx context.Context, _ caller, call api.ScriptCall) ([]api.ScriptReply, error) {
	waiting, cancel := context.WithTimeout(ctx, time.Duration(call.Millis)*time.Millisecond)
	defer cancel()
	var replies []api.ScriptReply
	err := s.await(waiting, func() (bool, error) {
		r, err := s.runner(call.Token)
		if err != nil {
			return false, err
		}
		found := r.sess.Replies(call.IDs)
		replies = []api.ScriptReply{}
		for _, id := range call.IDs {
			if m, ok := found[id]; ok {
				replies = append(replies, api.ScriptReply{ID: m.ID, ReplyTo: id, From: m.From, Body: m.Text})
			}
		}
		return len(replies) == len(call.IDs), s.commit(r.sess)
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = nil
	}
	return replies, err
}
