package teams

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pimux/teams/internal/textutil"
)

// ContextFork starts a member from a copy of the lead's conversation.
const ContextFork = "fork"

// An Assignment asks one member for one task. With a prompt, tools or a context it also defines that member.
type Assignment struct {
	ID        string   `json:"id,omitempty"`
	Member    string   `json:"member"`
	Task      string   `json:"task" is:"prose"`
	DependsOn []string `json:"depends_on,omitempty" jsonschema:"ids or members"`
	Paths     []string `json:"paths,omitempty" jsonschema:"files or globs it owns"`
	Prompt    string   `json:"prompt,omitempty" is:"prose" jsonschema:"defines a new member"`
	Tools     []string `json:"tools,omitzero"`
	Model     string   `json:"model,omitempty"`
	Context   string   `json:"context,omitempty" enum:"fresh,fork" jsonschema:"fork: it gets a copy of this conversation"`
}

// UnmarshalJSON refuses unknown keys even inside the open object of team.json.
func (a *Assignment) UnmarshalJSON(data []byte) error {
	type plain Assignment
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	err := decoder.Decode((*plain)(a))
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("in an assignment, %s", textutil.TypeMismatch(e))
	}
	return err
}

func (a Assignment) defines() bool {
	return a.Prompt != "" || a.Tools != nil || a.Context == ContextFork
}

// DefineAll reports whether there are assignments, and each of their members is defined by one with a prompt or a context.
func DefineAll(assignments []Assignment) bool {
	defined := map[string]bool{}
	for _, a := range assignments {
		name := strings.ToLower(strings.TrimSpace(a.Member))
		defined[name] = defined[name] || a.Prompt != "" || a.Context == ContextFork
	}
	return len(defined) > 0 && !slices.Contains(slices.Collect(maps.Values(defined)), false)
}

// Define returns the team with the members that assignments define. One that it has already takes
// their prompt and tools, unless those would let a member that only reads write.
func (t Team) Define(assignments []Assignment) (*Team, error) {
	t.Members = slices.Clone(t.Members)
	given := map[string]Assignment{}
	for _, a := range assignments {
		if !a.defines() {
			continue
		}
		name := strings.TrimSpace(a.Member)
		i := slices.IndexFunc(t.Members, func(m Member) bool { return strings.EqualFold(m.Name, name) })
		if i < 0 {
			if err := CheckName(KindMember, name); err != nil {
				return nil, err
			}
			i = len(t.Members)
			t.Members = append(t.Members, Member{Name: name})
		}
		m, earlier := &t.Members[i], given[t.Members[i].Name]
		if differ(earlier.Prompt, a.Prompt) || earlier.Tools != nil && a.Tools != nil && !slices.Equal(earlier.Tools, a.Tools) {
			return nil, fmt.Errorf("%s is defined twice, in different ways; define it once, or give the second another name", m.Name)
		}
		if a.Prompt != "" {
			m.Prompt, earlier.Prompt = a.Prompt, a.Prompt
		}
		if a.Tools != nil {
			wrote := m.Writes()
			m.Tools, earlier.Tools = toolNames(a.Tools), a.Tools
			if m.Writes() && !wrote {
				return nil, fmt.Errorf("%s may only read, and an assignment cannot change that; define a member of another name", m.Name)
			}
		}
		given[m.Name] = earlier
	}
	return &t, nil
}

// toolNames takes "Read" for Pi's read, as models that know other agents spell it.
func toolNames(listed []string) []string {
	names := slices.Clone(listed)
	for i, name := range names {
		if lower := strings.ToLower(strings.TrimSpace(name)); slices.Contains(BuiltinTools(), lower) {
			names[i] = lower
		}
	}
	return names
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }
