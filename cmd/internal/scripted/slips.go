package scripted

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const finishTool = "team_finish"

// endsRun reports whether pimux ends Pi's run after this call.
func endsRun(call ToolCall) bool {
	return slices.Contains([]string{finishTool, "team_ask", "team_request_revision"}, call.Name)
}

func finishOf(r Reply) (ToolCall, bool) {
	i := slices.IndexFunc(r.Calls, func(call ToolCall) bool { return call.Name == finishTool })
	if i < 0 {
		return ToolCall{}, false
	}
	return r.Calls[i], true
}

// slipped is a scripted reply with one kind of slip in it.
type slipped struct {
	kind    SlipKind
	reply   Reply
	origins []int        // for each call of reply, the index of the scripted call that it stands for, or -1
	changed map[int]bool // the scripted calls whose arguments have slipped
}

// chooseSlip makes one of the kinds of slip that the reply has room for, or reports that it makes none.
func chooseSlip(kinds []SlipKind, scripted Reply, tools []Tool, dice *rand.Rand) (slipped, bool) {
	if dice.Float64() >= slipChance {
		return slipped{}, false
	}
	for _, k := range dice.Perm(len(kinds)) {
		s := slipped{kind: kinds[k], reply: scripted, changed: map[int]bool{}}
		s.reply.Calls = nil
		for i, call := range scripted.Calls {
			s.add(call, i)
		}
		if s.apply(tools, dice) {
			return s, true
		}
	}
	return slipped{}, false
}

func (s *slipped) add(call ToolCall, origin int) {
	s.reply.Calls = append(s.reply.Calls, call)
	s.origins = append(s.origins, origin)
}

func (s *slipped) apply(tools []Tool, dice *rand.Rand) bool {
	switch s.kind {
	case Strings:
		return s.changeArgs(func(_ string, args object) { quoteValues(args, dice) })
	case Empties:
		return s.changeArgs(func(tool string, args object) { addEmpties(args, schemaOf(tool, tools), dice) })
	case Repeated: // a shell command that runs twice is a different script, not a slip
		i := slices.IndexFunc(s.reply.Calls, func(call ToolCall) bool { return strings.HasPrefix(call.Name, "team") })
		if i >= 0 {
			s.add(s.reply.Calls[i], i)
		}
		return i >= 0
	case Parallel:
		for _, call := range []ToolCall{{"team_status", Args{}}, {"ls", Args{}}, {"bash", Args{"command": "pwd"}}} {
			if schemaOf(call.Name, tools).Exists() {
				s.add(call, -1)
				return true
			}
		}
		return false
	default:
		s.reply.Text = inWords(s.reply)
		s.reply.Calls = nil
		return true
	}
}

// changeArgs edits a copy of each call's arguments, and reports whether any differs.
func (s *slipped) changeArgs(edit func(tool string, args object)) bool {
	for i, call := range s.reply.Calls {
		args := copyArgs(call.Args)
		edit(call.Name, args)
		if !reflect.DeepEqual(args, copyArgs(call.Args)) {
			s.reply.Calls[i].Args = args
			s.changed[i] = true
		}
	}
	return len(s.changed) > 0
}

func quoteValues(args object, dice *rand.Rand) {
	for _, key := range slices.Sorted(maps.Keys(args)) {
		switch value := args[key].(type) {
		case bool, float64:
			args[key] = jsonText(value)
		case []any:
			if coin(dice) {
				args[key] = jsonText(value)
				continue
			}
			for _, item := range objectsIn(value) {
				quoteValues(item, dice)
			}
		}
	}
}

// empties has no false, which says something that an absent boolean may not.
var empties = map[string][]any{"array": {[]any{}, "", nil}, "integer": {0, "", nil}, "number": {0, "", nil}}

func addEmpties(args object, schema gjson.Result, dice *rand.Rand) {
	var required []string
	for _, name := range schema.Get("required").Array() {
		required = append(required, name.Str)
	}
	for key, property := range schema.Get("properties").ForEach {
		value, given := args[key.Str]
		for _, item := range objectsIn(value) {
			addEmpties(item, property.Get("items"), dice)
		}
		if given || slices.Contains(required, key.Str) || coin(dice) {
			continue
		}
		choices := empties[property.Get("type").Str]
		if choices == nil {
			choices = []any{"", nil}
		}
		args[key.Str] = choices[dice.IntN(len(choices))]
	}
}

// inWords is what a model writes in place of a reply's calls: the whole answer if it is at its end, or else its intention.
func inWords(r Reply) string {
	call := r.Calls[0]
	if call.Name != finishTool {
		return fmt.Sprintf("Next I will use %s.", call.Name)
	}
	args := withoutKey(call.Args, "summary")
	text := fmt.Sprint(copyArgs(call.Args)["summary"])
	for _, key := range slices.Sorted(maps.Keys(args)) {
		text += fmt.Sprintf("\n\n%s%s: %v", strings.ToUpper(key[:1]), key[1:], args[key])
	}
	return text
}

func schemaOf(name string, tools []Tool) gjson.Result {
	for _, tool := range tools {
		if tool.Name == name {
			return gjson.ParseBytes(tool.Schema)
		}
	}
	return gjson.Result{}
}

func objectsIn(list any) (found []object) {
	items, _ := list.([]any)
	for _, item := range items {
		if o, ok := item.(object); ok {
			found = append(found, o)
		}
	}
	return found
}

// copyArgs returns arguments as plain JSON values. What is no JSON object comes back empty.
func copyArgs(args any) object {
	copied, _ := gjson.Parse(jsonText(args)).Value().(object)
	if copied == nil {
		return object{}
	}
	return copied
}

func withoutKey(args any, key string) object {
	copied := copyArgs(args)
	delete(copied, key)
	return copied
}

func coin(dice *rand.Rand) bool { return dice.IntN(2) == 0 }

// jsonText returns "" for a value that does not marshal.
func jsonText(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
