package dev.rookery.volery;

import org.junit.jupiter.api.Test;

class RecipesTest {
    @Test
    void curatorsRecipesOutliveBothGatewaysAndALeader() throws Exception {
        Recipes.survive(3);
    }
}
