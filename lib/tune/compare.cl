/* The first cell to claim the flag in `fault` leaves its coordinates after it. */
kernel void compare(found_PARAM, expected_PARAM, fault_PARAM, float tolerance)
{
    found_FOREACH($cell) {
        if (differs(found_GET($cell), expected_GET($cell), tolerance) &&
            atomic_xchg((global int *)fault_PTR(0), 1) == 0) {
            const long cell[] = {$cell};
            for (int axis = 0; axis < found_RANK; axis++)
                fault_SET(1 + axis, cell[axis]);
        }
    }
}
