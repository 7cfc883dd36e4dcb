package modeltest

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

var schemaName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

type schema struct {
	Type                 any               `json:"type"`
	Properties           map[string]schema `json:"properties"`
	Required             []string          `json:"required"`
	AdditionalProperties any               `json:"additionalProperties"`
	Items                *schema           `json:"items"`
	AnyOf                []schema          `json:"anyOf"`
	Defs                 map[string]schema `json:"$defs"`
	AllOf                any               `json:"allOf"`
	Not                  any               `json:"not"`
	If                   any               `json:"if"`
}

func (r *Request) check() error {
	format := r.ResponseFormat.JSONSchema
	switch {
	case r.Model == "" || len(r.Messages) < 2:
		return errors.New("model and messages are required")
	case r.ResponseFormat.Type != "json_schema" || !format.Strict || !schemaName.MatchString(format.Name):
		return errors.New("response_format must be a named, strict json_schema")
	case format.Schema.Type != "object":
		return errors.New("the schema's root must be an object")
	}
	return format.Schema.check()
}

func (s schema) check() error {
	if s.AllOf != nil || s.Not != nil || s.If != nil {
		return errors.New("allOf, not and if are not permitted")
	}
	if (s.Type == "object" || s.Properties != nil) && s.AdditionalProperties != false {
		return errors.New("additionalProperties must be false")
	}
	for name := range s.Properties {
		if !slices.Contains(s.Required, name) {
			return fmt.Errorf("property %s must be required", name)
		}
	}
	children := slices.Concat(s.AnyOf, slices.Collect(maps.Values(s.Properties)), slices.Collect(maps.Values(s.Defs)))
	if s.Items != nil {
		children = append(children, *s.Items)
	}
	for _, child := range children {
		if err := child.check(); err != nil {
			return err
		}
	}
	return nil
}
