// Each workgroup stores the number of workgroups in its cell.
#version 450
layout(binding = 0) writeonly buffer Cells { uint cells[]; };

void main() {
  cells[gl_WorkGroupID.x] = gl_NumWorkGroups.x;
}
