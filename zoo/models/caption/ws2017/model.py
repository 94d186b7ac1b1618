"""WS2017."""

from zoo.models.caption.transcharttext.recurrent.networks import RecurrentModel


class WS2017(RecurrentModel):
    """Wiseman, Shieber and Rush (2017), with the conditional copy."""

    def offers(self) -> str:
        """It copies a record's value as it stands."""
        return "records"
