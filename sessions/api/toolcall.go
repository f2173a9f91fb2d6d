package api

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"pimux/sessions/toolargs"
)

// ReadCall finds the command that a model's call means, and returns its arguments with the types that the command has.
// Two calls that mean the same get the same bytes.
func ReadCall(commands []*Command, call ToolCall) (*Command, []byte, error) {
	args, ok := toolargs.ParseObject(string(call.Args))
	if !ok {
		return nil, nil, Errorf(CodeInput, "the arguments of %s must be a JSON object", call.Name)
	}
	c := findTool(commands, call.Name)
	if call.Name == TeamTool {
		action, _ := args[actionKey].(string)
		delete(args, actionKey)
		c = findTool(commands, TeamTool+":"+action)
		if c == nil {
			return nil, nil, unknownAction(commands, action)
		}
	}
	if c == nil {
		return nil, nil, Errorf(CodeInput, "you do not have the tool %s", call.Name)
	}
	params, err := c.readArguments(args)
	if err != nil {
		return nil, nil, Errorf(CodeInput, "%s: %v", cmp.Or(c.Action(), c.Tool), err)
	}
	return c, params, nil
}

func (c *Command) readArguments(args toolargs.Object) ([]byte, error) {
	more, ok := toolargs.ParseObject(args[moreKey])
	if !ok {
		return nil, fmt.Errorf(`%s must be a JSON object, such as {"cost": 5}`, moreKey)
	}
	delete(args, moreKey)
	for key, value := range more {
		if _, beside := args[key]; beside {
			key += " " // still that key to Repair, which takes the value that is not empty, or refuses two
		}
		args[key] = value
	}
	for _, field := range reflect.VisibleFields(c.Args) {
		if field.Tag.Get("tool") == "-" {
			delete(args, jsonName(field))
		}
	}
	schema, err := c.schema()
	if err != nil {
		return nil, err
	}
	repaired, err := toolargs.Repair(schema, args)
	if err != nil {
		return nil, err
	}
	return json.Marshal(repaired)
}

func findTool(commands []*Command, tool string) *Command {
	for _, c := range commands {
		if toolargs.Fold(c.Tool) == toolargs.Fold(tool) {
			return c
		}
	}
	return nil
}

// unknownAction says what to do in place of an action that TeamTool lacks.
func unknownAction(commands []*Command, action string) error {
	refuse := func(format string, args ...any) error {
		return Errorf(CodeInput, "there is no action %q; %s", action, fmt.Sprintf(format, args...))
	}
	var same *Command
	for _, c := range table {
		if c.Group != "" && toolargs.Fold(c.Name) == toolargs.Fold(action) {
			same = c
		}
	}
	answer, migrated := Instead(action)
	switch {
	case same != nil && same.Who&Agent == 0:
		return refuse("only the user can do that. Ask the user to run `pimux %s`", same.Usage())
	case migrated:
		return refuse("%s", answer)
	case same != nil && same.Action() != "":
		return refuse("use the action %s", same.Action())
	case same != nil && same.Tool != "":
		return refuse("use the tool %s", same.Tool)
	case same != nil:
		return refuse("run `pimux %s` in a shell", same.Usage())
	}
	var actions []string
	for _, c := range commands {
		if c.Action() != "" {
			actions = append(actions, c.Action())
		}
	}
	slices.Sort(actions)
	return refuse("the actions are %s", strings.Join(actions, ", "))
}
