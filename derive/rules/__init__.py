"""The constructions, in the order in which they are tried.

All rules of a stage contribute, and the first stage that gives a proved family wins.
"""

from derive.rules.constant.modes import constant_ode
from derive.rules.constant.partial import constant_pde
from derive.rules.ode import closed_form_ode
from derive.rules.proposal import Rule
from derive.rules.systems import constant_system
from derive.rules.variable import change_of_variables, characteristics, separation_of_variables

STAGES: tuple[tuple[Rule, ...], ...] = (
    (constant_ode, constant_pde, constant_system),
    (closed_form_ode,),
    (characteristics,),
    (change_of_variables,),
    (separation_of_variables,),
)
