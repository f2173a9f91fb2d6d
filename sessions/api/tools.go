package api

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"pimux/teams"
)

// TeamTool is the lead's tool for everything that has no tool of its own.
const TeamTool = "team"

// Action is the command's name as an action of TeamTool, or empty.
func (c *Command) Action() string {
	if action, ok := strings.CutPrefix(c.Tool, TeamTool+":"); ok {
		return action
	}
	return ""
}

// MemberCommands returns the commands that a member has as tools.
func MemberCommands(m teams.Member) []*Command {
	return slices.DeleteFunc(Commands(), func(c *Command) bool {
		return c.Tool == "" || c.Who&Member == 0 || c.Offer != nil && !c.Offer(m)
	})
}

// LeadCommands returns the commands that the lead has as tools or as actions.
func LeadCommands() []*Command {
	return slices.DeleteFunc(Commands(), func(c *Command) bool { return c.Tool == "" || c.Who&Agent == 0 })
}

// Tools describes commands to a model. Users pay for these words on every turn, so the actions of
// TeamTool get one line each instead of a schema.
func Tools(commands []*Command) ([]Tool, error) {
	var tools []Tool
	var actions []string
	for _, c := range commands {
		schema, err := c.schema()
		if err != nil {
			return nil, err
		}
		description := c.Guide
		if description == "" {
			description = c.Summary
		}
		if c.Action() == "" {
			tools = append(tools, Tool{c.Tool, description, schema})
			continue
		}
		params := slices.Clone(schema.PropertyOrder)
		for i, name := range params {
			if !slices.Contains(schema.Required, name) {
				params[i] += "?"
			}
		}
		if _, has := c.Args.FieldByName("Launching"); has && c != Plan.Command {
			params = append(params, "opts")
		}
		actions = append(actions, fmt.Sprintf("%s(%s): %s", c.Action(), strings.Join(params, ","), description))
	}
	if len(actions) > 0 {
		tools = append(tools, Tool{TeamTool, "More about teams. Give an action's arguments beside it.\n" + strings.Join(actions, "\n") +
			"\nopts, each optional: background, worktree, review, approve_plan, verify (shell commands), model, cost, tokens, time",
			&jsonschema.Schema{
				Type: "object", Required: []string{"action"}, AdditionalProperties: &jsonschema.Schema{},
				Properties: map[string]*jsonschema.Schema{"action": {Type: "string"}, "session_id": {Type: "string"}},
			}})
	}
	return tools, nil
}

func (c *Command) schema() (*jsonschema.Schema, error) {
	schema, err := jsonschema.ForType(c.Args, &jsonschema.ForOptions{
		TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[Duration](): {Type: "string"}},
	})
	if err != nil {
		return nil, fmt.Errorf("the arguments of %s: %w", c.Name, err)
	}
	for _, field := range reflect.VisibleFields(c.Args) {
		name := jsonName(field)
		if field.Tag.Get("tool") != "" { // "-" is for people only, and an "option" is described once
			delete(schema.Properties, name)
			schema.PropertyOrder = slices.DeleteFunc(schema.PropertyOrder, func(p string) bool { return p == name })
		} else if choices := field.Tag.Get("enum"); choices != "" {
			for choice := range strings.SplitSeq(choices, ",") {
				schema.Properties[name].Enum = append(schema.Properties[name].Enum, choice)
			}
		}
	}
	simplify(schema)
	return schema, nil
}

// simplify drops what some providers reject and the server checks anyway: nullable types, and the
// ban on other keys.
func simplify(schema *jsonschema.Schema) {
	if schema == nil {
		return
	}
	if n := len(schema.Types); n > 0 {
		schema.Type, schema.Types = schema.Types[n-1], nil
	}
	schema.AdditionalProperties = nil
	simplify(schema.Items)
	for _, property := range schema.Properties {
		simplify(property)
	}
}

// DropHidden removes from a tool's arguments those that are only for people.
func (c *Command) DropHidden(args map[string]json.RawMessage) {
	for _, field := range reflect.VisibleFields(c.Args) {
		if field.Tag.Get("tool") == "-" {
			delete(args, jsonName(field))
		}
	}
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}
