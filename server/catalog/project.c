#include "catalog/project.h"

#include "catalog/entry.h"

const Project *project_of(const Object *object)
{
    return &entry_of(object)->definition->project;
}

const char *project_setting(const Project *project, const char *name)
{
    for (size_t i = 0; i < project->settings.count; i++)
        if (names_match(project->settings.items[i].name, name))
            return project->settings.items[i].value;
    return NULL;
}

void project_encode(Encoder *out, const Project *project)
{
    encode_number(out, project->settings.count);
    for (size_t i = 0; i < project->settings.count; i++) {
        encode_text(out, project->settings.items[i].name);
        encode_text(out, project->settings.items[i].value);
    }
}

void project_decode(Context *cx, Decoder *in, const Object *object, Project *project)
{
    *project = (Project){.id = object->id, .name = object->name};
    for (size_t count = decode_count(in); count > 0; count--) {
        ProjectSetting setting = {.name = decode_required_text(in)};
        setting.value = decode_required_text(in);
        list_push(cx, &project->settings, setting);
    }
    const char *dialect = in->is_damaged ? NULL : project_setting(project, SETTING_DIALECT);
    project->is_phoenix = dialect && names_match(dialect, "phoenix");
}
