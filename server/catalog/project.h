/* project.h: a project and its settings. It is an object with no parent; its children are its schemas. */
#pragma once
#include "catalog/object.h"

#define DEFAULT_PROJECT "default"
#define DEFAULT_SCHEMA "DEFAULT"
#define SETTING_DIALECT "DIALECT"
#define SETTING_TIME_ZONE "TIME_ZONE"
#define SETTING_AUTO_ACCELERATE "AUTO_ACCELERATE"

typedef struct ProjectSetting {
    const char *name; /* in upper case */
    const char *value;
} ProjectSetting;

typedef LIST(ProjectSetting) ProjectSettingList;

typedef struct Project {
    ObjectId id;
    const char *name;
    bool is_phoenix; /* DATE means TIMESTAMP, and NULLs sort first */
    ProjectSettingList settings;
} Project;

/* Of an OBJECT_PROJECT from a snapshot. */
const Project *project_of(const Object *object);

/* Ignores case. NULL if it is not set. */
const char *project_setting(const Project *project, const char *name);
